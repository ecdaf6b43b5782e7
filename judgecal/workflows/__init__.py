"""Each job from start to finish: load, ask, analyse, write."""
