"""The commands that fit and score the model of places."""

from refer_nodes.layout.place_model import SHIPPED, PlaceModel
from training.commands.options import Args, Commands, path, positive


def _fit(args: Args) -> None:
    from training.places.fit import fit, write

    write(fit(args.buildings, args.seed, args.thor_layouts), args.out)


def _evaluate(args: Args) -> str:
    from training.places.evaluate import table

    return table(args.flats, args.seed, args.thor_layouts, PlaceModel.read(args.model))


def add_commands(commands: Commands) -> None:
    fit = commands.add("places", _fit, "Fit the model that finds and names places, on generated flats.")
    fit.add_argument("--buildings", type=positive, default=3000, help="flats, workplaces and single rooms to generate")
    fit.add_argument("--out", type=path, default=SHIPPED, help="the file to write")
    judge = commands.add("evaluate-places", _evaluate, "Score the places found in generated flats and workplaces.")
    judge.add_argument("--flats", type=positive, default=100, help="flats to generate, and as many workplaces")
    judge.add_argument("--model", type=path, default=SHIPPED, help="what the places command wrote")
    for sub in (fit, judge):
        sub.add_argument("--seed", type=int, default=0, help="of the buildings")
        sub.add_argument("--thor-layouts", type=path, help="folder of iTHOR layouts, to use beside generated rooms")
