"""What Office and OpenDocument files share: each is a ZIP archive of XML."""
