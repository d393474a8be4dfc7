"""What no description can say: object conventions, launch ABIs and rare syntax."""
