# PyInstaller's recipe. `arbridge bundle` runs it, and then adds the kernels and the licences.
import json
from pathlib import Path

from skimage.data import lbp_frontal_face_cascade_filename

package = Path(SPECPATH).parent
# Some are imported by name, where the analysis cannot follow.
modules = [".".join(path.relative_to(package.parent).with_suffix("").parts) for path in package.rglob("*.py")]
# Libraries use these if they happen to be installed; the server does not. GNU readline is under the GPL.
unused = """
    IPython PyInstaller cffi coverage gevent hypothesis jinja2 matplotlib mypy pandas pytest
    readline setuptools sqlite3 tkinter tornado
""".split()

analysis = Analysis(
    [str(package / "bundle" / "entry.py")],
    hiddenimports=[name.removesuffix(".__init__") for name in modules],
    datas=[
        (str(package / "vision" / "segmentation" / "segmenter.*"), "arbridge/vision/segmentation"),
        (lbp_frontal_face_cascade_filename(), "skimage/data"),
    ],
    excludes=unused,
)
# OpenCV's face detectors and the type stubs. scikit-image reads its own stubs to import its modules.
datas = [each for each in analysis.datas if each[0].startswith("skimage") or not each[0].endswith((".xml", ".pyi"))]
# A game may give its child no locale, and paths are not ASCII everywhere.
options = [("X utf8", None, "OPTION")]
program = EXE(PYZ(analysis.pure), analysis.scripts, options, exclude_binaries=True, name="arbridge", upx=False)
COLLECT(program, analysis.binaries, datas, name="arbridge-server", upx=False)

carried = [origin for _, origin, kind in (*analysis.pure, *analysis.binaries, *datas) if kind != "SYMLINK" and origin]
Path(DISTPATH, "origins.json").write_text(json.dumps(carried), "ascii")
