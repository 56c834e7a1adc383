import math
import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from support import lounge, thing

from refer_nodes.dialogue.goals import CLEARANCE, NO_FLOOR, NO_ROOM, NO_WAY, OTHER_STOREY, Goals
from refer_nodes.dialogue.occupancy import Occupancy
from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box, yaw_rotation
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.scene import Pose2D, Scene, SceneObject
from training.rooms.flats import generated_flat

FLOOR = thing("floor", "floor", 0, 0, (8, 6, 0.04), -0.04)
WEST, EAST = Pose2D(-2, 0, 0), Pose2D(2, 0, 0)
BIN = thing("bin", "trash can", 0.3, 2, (0.3, 0.3, 0.5))
DOOR = thing("door", "Front Door", 0, 0, (0.06, 0.8, 2))


def wall(x, y, length, width):
    return thing(f"wall {x} {y}", "wall", x, y, (length, width, 2.5))


OUTER = (wall(0, 3, 8, 0.1), wall(0, -3, 8, 0.1), wall(4, 0, 0.1, 6), wall(-4, 0, 0.1, 6))
SHUT, OPEN = (wall(0, 0, 0.1, 6),), (wall(0, 1.7, 0.1, 2.6), wall(0, -1.7, 0.1, 2.6))


def rooms(*things, between=SHUT, robot=EAST):
    """Two, of four metres by six, that meet at x = 0."""
    return Scene((FLOOR, *OUTER, *between, *things), robot=robot)


def sampled(*objects):
    """Points that fill the boxes."""
    steps = [[np.linspace(-side / 2, side / 2, 2 + int(side / 0.06)) for side in item.box.size] for item in objects]
    local = (np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3) for axes in steps)
    return Cloud(np.vstack([item.box.to_map(points) for item, points in zip(objects, local, strict=True)]))


def gap(item, goal):
    return item.box.footprint_distance(np.array([[goal.x, goal.y, 0]]))[0]


@pytest.fixture(params=range(4))
def goal_in(request):
    """Gives a goal in the scene's own frame, found after the scene has been turned and shifted."""
    rng = np.random.default_rng(request.param)
    yaw, shift = rng.uniform(-math.pi, math.pi), rng.uniform(-1, 1, 3) * 100**request.param

    def moved(pose):
        box = Box((pose.x, pose.y, 0), (1, 1, 1), pose.yaw).moved(yaw, shift)
        return Pose2D(*box.center[:2], box.yaw)

    def find(scene, target, grid=None):
        objects = {item: replace(item, box=item.box.moved(yaw, shift)) for item in scene.objects}
        cloud = scene.cloud and Cloud(scene.cloud.points @ yaw_rotation(yaw).T + shift)
        there = Scene(tuple(objects.values()), cloud, robot=scene.robot and moved(scene.robot))
        goal = Goals(there, occupancy=grid and replace(grid, origin=moved(grid.origin))).to(objects[target])
        if isinstance(goal, str):
            return goal
        x, y, _ = (np.array([goal.x, goal.y, 0]) - shift) @ yaw_rotation(yaw)
        return Pose2D(x, y, goal.yaw - yaw)

    return find


@pytest.mark.parametrize("seed", [1, 2, 4])
def test_goals_in_a_flat_are_clear_near_facing_and_in_the_same_room(seed):
    flat = generated_flat(random.Random(seed))
    things = [SceneObject(number, one.kind, one.box) for number, one in enumerate(flat.things)]
    walls = [SceneObject(f"wall {number}", "wall", box) for number, box in enumerate(flat.walls)]
    robot = Pose2D(*flat.doorways[0].center[:2], 0)
    goals = Goals(Scene((*things, *walls, SceneObject("floor", "floor", flat.floor)), robot=robot))
    found = {item: goal for item in things if isinstance(goal := goals.to(item), Pose2D)}
    assert len(found) > 0.9 * len(things)
    assert np.median([gap(item, goal) for item, goal in found.items()]) < 0.65
    spots = np.array([(goal.x, goal.y, 1.0) for goal in found.values()])
    for item in (*things, *walls):
        if item.box.top > 0.12 and item.box.bottom < 1.5:
            assert item.box.footprint_distance(spots).min() >= CLEARANCE
    for (item, goal), spot in zip(found.items(), spots, strict=True):
        ahead = np.array([math.cos(goal.yaw), math.sin(goal.yaw), 0]) * math.dist(spot[:2], item.box.center[:2])
        assert (spot + ahead)[:2] == pytest.approx(item.box.center[:2])
        if item.label not in ("door", "window", "blinds", "radiator"):
            sight = spot + np.linspace(0, 1, 200)[:, None] * ahead
            middles = (replace(box, size=(box.size[0], 0.02, box.size[2])) for box in flat.walls)
            assert not any(box.contains(sight).any() for box in middles)


def test_a_poster_is_faced_from_its_own_side_of_the_wall_and_past_a_plant(goal_in):
    poster = thing("poster", "poster", 0.04, 2, (0.02, 0.6, 0.8), 1.0)
    plant = thing("plant", "plant", 0.5, 1.7, (0.5, 0.5, 1.8))
    goal = goal_in(rooms(poster, plant, between=OPEN, robot=WEST), poster)
    assert 0 < math.atan2(goal.y - 2, goal.x) <= math.radians(61)
    assert gap(poster, goal) < 1
    assert goal_in(rooms(poster, robot=WEST), poster) == NO_WAY


def test_a_book_is_faced_from_the_front_of_its_shelf(goal_in):
    shelf = thing("shelf", "bookshelf", 2, 2.75, (1.2, 0.35, 1.9))
    book = thing("book", "book", 2.53, 2.8, (0.04, 0.18, 0.24), 1.0)
    goal = goal_in(rooms(shelf, book, robot=Pose2D(3.4, 2.5, 0)), book)
    assert (goal.x, goal.y) == pytest.approx((2.53, 2.17), abs=0.12)


def test_what_backs_onto_a_wall_is_faced_from_the_front(goal_in):
    fridge = thing("fridge", "refrigerator", 2, 2.55, (0.7, 0.7, 1.8))
    goal = goal_in(rooms(fridge, robot=Pose2D(0.6, 2.5, 0)), fridge)
    assert (goal.x, goal.y) == pytest.approx((2, 1.8), abs=0.12)


def test_a_screen_is_not_looked_through(goal_in):
    screen = thing("screen", "partition", 1.7, 0, (0.05, 2, 1.8))
    bag = thing("bag", "bag", 1.95, 0, (0.2, 0.2, 0.3))
    assert goal_in(rooms(screen, bag, robot=Pose2D(0.6, 0, 0)), bag).x > 1.8


def test_a_doorway_or_a_door_leads_on_and_a_wall_does_not(goal_in):
    assert goal_in(rooms(BIN, robot=WEST), BIN) == NO_WAY
    for between in (OPEN, (*OPEN, DOOR), (*SHUT, DOOR)):
        assert goal_in(rooms(BIN, between=between, robot=WEST), BIN).x > 0
    crate = thing("crate", "box", 0.3, 0, (0.4, 1.2, 0.5))
    assert goal_in(rooms(BIN, crate, between=(*OPEN, DOOR), robot=WEST), BIN) == NO_WAY


def test_walls_that_only_the_cloud_has_count_too(goal_in):
    shut = Scene((BIN,), sampled(FLOOR, *OUTER, *SHUT), robot=WEST)
    assert goal_in(shut, BIN) == NO_WAY
    assert goal_in(replace(shut, objects=(BIN, DOOR)), BIN).x > 0


def test_a_fitted_wall_gives_way_where_the_floor_is_seen_through_it():
    assert Goals(replace(rooms(BIN, robot=WEST), cloud=sampled(FLOOR, *OUTER, *OPEN))).to(BIN).x > 0


def test_unseen_floor_is_crossed_but_not_stopped_on(goal_in):
    patch, far = thing("seen", "floor", 1.5, 2, (1, 1, 0.02), -0.02), thing("far", "box", -3, -2, (0.3, 0.3, 0.3))
    stray = thing("reflection", "floor", -2.3, -2, (0.02, 0.02, 0.02))
    frame = Scene((FLOOR, BIN, far), sampled(patch, stray, BIN, far), robot=Pose2D(3, -2, 0))
    assert gap(patch, goal_in(frame, BIN)) < 0.2
    assert goal_in(frame, far) == NO_FLOOR


def test_a_camera_over_a_table_starts_beside_it(goal_in):
    table = thing("table", "table", 2, 0, (1, 1, 0.75))
    assert gap(BIN, goal_in(rooms(table, BIN), BIN)) < 0.5


def test_with_no_walls_or_robot_goals_are_inside_the_room(goal_in):
    scene = lounge()
    for item in scene.things:
        goal = goal_in(scene, item)
        assert gap(scene.objects[0], goal) == 0
        assert CLEARANCE < gap(item, goal) < 1


def test_a_doubtful_object_is_kept_clear_of():
    assert CLEARANCE < gap(BIN, Goals(rooms()).to(BIN)) < 0.5
    assert CLEARANCE < gap(BIN, Goals(Scene()).to(BIN)) < 0.5


def test_a_robot_may_be_too_large_for_the_room():
    assert Goals(rooms(BIN, robot=None), clearance=2).to(BIN) == NO_ROOM


def grid_of(resolution, divider, is_costmap):
    """The two rooms, with `divider` as the value of the wall between them."""
    values = np.full((round(6 / resolution), round(8 / resolution)), 100, np.int8)
    values[1:-1, 1:-1] = 0
    values[1:-1, values.shape[1] // 2] = divider
    return Occupancy(values, resolution, Pose2D(-4, -3, 0), is_costmap)


@pytest.mark.parametrize("resolution", [0.02, 0.05, 0.1])
def test_a_navigators_grid_gives_walls(goal_in, resolution):
    scene = Scene((BIN,), robot=WEST)
    assert goal_in(scene, BIN, grid_of(resolution, 100, False)) == NO_WAY
    goal = goal_in(replace(scene, robot=EAST), BIN, grid_of(resolution, 100, False))
    assert goal.x > CLEARANCE and goal.y < 3 - CLEARANCE


@pytest.mark.parametrize(
    ("value", "is_costmap", "passes"), [(80, False, False), (-1, False, True), (98, True, True), (99, True, False)]
)
def test_a_cost_is_not_a_probability(value, is_costmap, passes):
    far = thing("far", "box", 3, 0, (0.3, 0.3, 0.3))
    goal = Goals(Scene((far,), robot=WEST), occupancy=grid_of(0.05, value, is_costmap)).to(far)
    assert gap(far, goal) < 0.5 if passes else goal == NO_WAY


def test_no_goal_lies_off_the_navigators_grid():
    far = thing("far", "box", 9, 0, (0.3, 0.3, 0.3))
    assert Goals(Scene((far,), robot=WEST), occupancy=grid_of(0.05, 0, True)).to(far) == NO_FLOOR


def test_the_robot_is_on_the_storey_that_it_saw_last():
    upper, above = (replace(item, id=f"upper {item.id}", box=item.box.moved(0, [0, 0, 3])) for item in (FLOOR, BIN))
    scene = rooms(replace(BIN, last_seen=1.0), upper, replace(above, last_seen=2.0), robot=WEST)
    assert Goals(scene).to(BIN) == Goals(scene).into(BIN) == OTHER_STOREY
    assert gap(above, Goals(scene).to(above)) < 0.5  # the wall below is not in the way


def test_a_place_is_entered_where_it_is_open():
    room, table = thing("east", "kitchen", 2, 0, (4, 6, 2.5)), thing("table", "table", 2, 0, (1, 1, 0.75))
    goal = Goals(rooms(table, between=OPEN, robot=WEST)).into(room)
    assert gap(room, goal) == 0
    assert 0.8 < gap(table, goal) < 1.2
    assert Goals(rooms(robot=WEST)).into(room) == NO_WAY
    assert gap(table, Goals(rooms(table)).into(table)) < 0.5


def test_a_far_flung_map_takes_little_memory_and_keeps_its_walls():
    places = np.random.default_rng(0).uniform(100, 50_000, (5000, 2)).tolist()
    far = [thing(number, "box", x, y, (0.4, 0.4, 0.4)) for number, (x, y) in enumerate(places)]
    goals = Goals(rooms(BIN, *far, robot=Pose2D(-60, 0, 0)))
    tracemalloc.start()
    gaps = [gap(item, goals.to(item)) for item in far[:10]]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert max(gaps) < 0.5
    assert peak < 150e6
    assert goals.to(BIN) == Goals(rooms(*far)).to(far[0]) == NO_WAY


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="clearance"):
        Goals(Scene(), math.nan)
    with pytest.raises(InputError, match="resolution"):
        Occupancy(np.zeros((2, 2), np.int8), 0.0, WEST)
    with pytest.raises(InputError, match="shape"):
        Occupancy(np.zeros((0, 2), np.int8), 0.05, WEST)
