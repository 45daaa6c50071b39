"""The checked series, its sampling, and the one builder of lagged samples."""
