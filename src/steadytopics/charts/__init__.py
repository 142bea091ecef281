"""Every chart, as SVG: inside the explorer's pages and reports, and as a file of its own."""
