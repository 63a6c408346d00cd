"""What the frozen executable runs."""

from arbridge.bundle.kernels import use_shipped_kernels
from arbridge.cli import main

if __name__ == "__main__":
    use_shipped_kernels()
    raise SystemExit(main())
