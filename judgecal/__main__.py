from judgecal.cli import main

main()
