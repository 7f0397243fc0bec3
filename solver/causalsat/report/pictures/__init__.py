"""Pictures: what to show (`scenes`), where (`levels` and `layout`), and in which format (`output`)."""
