"""Target and Program: the engines behind one interface."""
