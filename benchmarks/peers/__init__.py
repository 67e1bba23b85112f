"""What the components are compared with."""
