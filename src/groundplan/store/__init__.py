"""What Groundplan keeps in its state folder."""
