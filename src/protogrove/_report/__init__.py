"""The HTML report: a `Study` goes in, and `page.write_page` writes one file."""
