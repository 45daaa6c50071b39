"""Reading tables, transforming them, and building lagged samples."""
