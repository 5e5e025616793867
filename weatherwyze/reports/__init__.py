"""The handover and the weather-day workbook, worked out from the history."""
