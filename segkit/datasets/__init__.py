"""Dataset adapters: each lists a folder's recordings and loads one."""
