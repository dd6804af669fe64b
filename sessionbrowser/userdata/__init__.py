"""What a person made: migrated, never rebuilt."""
