"""The AMDHSA platform."""
