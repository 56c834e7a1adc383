"""AI2-THOR: its conventions, its process, and moving in it."""
