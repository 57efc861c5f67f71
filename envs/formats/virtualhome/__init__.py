"""The files of VirtualHome, Watch-And-Help and C-WAH."""
