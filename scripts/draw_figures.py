"""Redraw figures/. Each file in scripts/figures/ draws one, with fixed seeds."""

import runpy
import time
from pathlib import Path

import click
import matplotlib.pyplot as plt
from PIL import Image

HERE = Path(__file__).parent
SCRIPTS = {path.stem: path for path in sorted(HERE.glob("figures/*.py"))}
STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.titlesize": 10,
    "figure.titleweight": "bold",
    "figure.constrained_layout.use": True,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(SCRIPTS)), metavar="[NAME]...")
@click.option("--quick", is_flag=True, help="A hundredth of the replicates.")
@click.option("--publication", is_flag=True, help="A hundred times the replicates.")
@click.option("--pdf", is_flag=True, help="Write a PDF beside each PNG.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=HERE.parent / "figures",
    help="The folder to write to, in place of figures/.",
)
def main(names: tuple[str, ...], quick: bool, publication: bool, pdf: bool, out: Path) -> None:
    if quick and publication:
        raise click.UsageError("give --quick or --publication, not both")
    effort = 0.01 if quick else 100 if publication else 1
    out.mkdir(parents=True, exist_ok=True)
    for name in names or SCRIPTS:
        start, png = time.perf_counter(), out / f"{name}.png"
        with plt.rc_context(STYLE):
            figure = runpy.run_path(str(SCRIPTS[name]))["draw"](effort)
            figure.savefig(png)
            if pdf:
                figure.savefig(png.with_suffix(".pdf"))
        plt.close(figure)
        # A palette makes the file a third of the size.
        Image.open(png).convert("RGB").quantize(256).save(png, optimize=True)
        click.echo(f"{png} ({time.perf_counter() - start:.0f} s)")


if __name__ == "__main__":
    main()
