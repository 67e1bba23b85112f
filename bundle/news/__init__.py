"""What the Portuguese and Indonesian recipes share."""
