"""Files in and out, whatever their format: folders, archives, compression and decoding."""
