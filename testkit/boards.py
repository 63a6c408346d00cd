"""Rendered views of the calibration board, through a known lens."""

import math

import cv2
import numpy as np

from arbridge.sources.scene import BodyPose, Card, Renderer, Thing, turned
from arbridge.vision.calibration.boards import draw_board

BOARD = Card(cv2.cvtColor(cv2.resize(draw_board((9, 6)), None, fx=0.5, fy=0.5), cv2.COLOR_GRAY2BGR), 0.28)


def board_views(lens, count, tilt=0.45):
    renderer = Renderer(lens, np.full((48, 64, 3), 120, np.uint8), noise=1.5)
    for k in range(count):
        x, y = math.cos(2.4 * k), math.sin(2.4 * k)
        pose = BodyPose((0.11 * x, 0.06 * y, -0.5 - 0.06 * (k % 3)), turned(yaw=tilt * y, pitch=tilt * x, roll=0.2 * k))
        yield renderer.render({"board": Thing(BOARD, pose)}, seed=k)
