"""What every layer may use: settings, text, dates, limits, safe writing and redaction."""
