"""The HTML report: `ReportData` goes in, and `page.render` gives one document."""
