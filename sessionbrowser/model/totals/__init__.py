"""What sessions used and did, summed up."""
