"""What earlier releases stored and said, which every later one must honour."""
