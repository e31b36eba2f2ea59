"""The work of each command, as plain functions that neither parse options nor print."""
