"""Translators' files, which hold both languages: PO, XLIFF, TMX and spreadsheets."""
