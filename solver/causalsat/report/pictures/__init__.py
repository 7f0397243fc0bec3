"""Pictures: what to show (`scenes`), where (`layout`), and in which format (`output`)."""
