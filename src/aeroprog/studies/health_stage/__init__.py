"""Health stages from flight recordings (Baptista and Prendinger, Aerospace 10(4), 354, 2023)."""
