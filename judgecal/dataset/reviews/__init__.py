"""What people did in `judgecal review`, applied to the items."""
