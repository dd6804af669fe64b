"""The file formats that several clients share."""
