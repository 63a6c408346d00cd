"""One object under the fused method."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.state import Box, Presence
from arbridge.vision.boxes import grown, overlap
from arbridge.vision.fused import compass, light, search
from arbridge.vision.fused.backdrop import Backdrop
from arbridge.vision.fused.detector import Detector
from arbridge.vision.fused.eye import Eye, Likeness, Sight
from arbridge.vision.fused.features import CELL
from arbridge.vision.fused.fit import PoseFit
from arbridge.vision.fused.knobs import k
from arbridge.vision.fused.matte import OVAL, Segmenter, cut
from arbridge.vision.fused.palette import Palette, colour_bins
from arbridge.vision.fused.pose import Pose
from arbridge.vision.fused.scene import Scene
from arbridge.vision.observation import Observation


@dataclass
class Snapshot:
    likeness: Likeness
    pose: Pose
    age: int
    colours: np.ndarray
    recent: np.ndarray
    template: np.ndarray
    shape: np.ndarray
    rings: np.ndarray


class FusedFollower:
    def __init__(self, frame: np.ndarray, box: Box, mask: np.ndarray) -> None:
        scene = Scene(frame)
        self.pose = pose = Pose.of(box)
        self.spin = self.growth = 0.0
        self.usual_colour, self.rival_colour = 0.0, 0.25
        self.leisure = self.anchors = 0
        self.tint = np.ones(3, np.float32)
        aspect = min(max(box[2] / box[3], 1 / 4), 4) ** k("asp", 0.37)
        n = min(k("cells", 9.4), max(7, pose.size / k("minpx", 4.8)))
        self.coarse = scene.coarse
        gain = (light.STANDARD / light.mean_light(self.coarse)).astype(np.float32)
        self.eye = eye = Eye(round(n * aspect), round(n / aspect), scene, gain)
        r = int(k("reach", 11))
        self.reach = r, r
        self.detector = Detector(eye.columns + 2, eye.rows + 2)
        self.palette = Palette()
        self.backdrop = Backdrop()
        self.velocity = 0.0, 0.0
        self.missing = self.age = self.doubt = self.sweep = 0
        self.rival = 0.0
        self.first_aspect = box[2] / box[3]
        size = eye.window_size(self.reach)
        u = (np.arange(size[0]) + 0.5 - size[0] / 2) / eye.extent[0] * 2
        v = (np.arange(size[1]) + 0.5 - size[1] / 2) / eye.extent[1] * 2
        self.ring = np.exp(-(u**2 + v[:, None] ** 2) / (2 * k("ring", 0.84) ** 2)).astype(np.float32)
        self.segmenter = Segmenter(mask, pose)
        self.roundness = float(np.interp(self.segmenter.first.sum() / 48**2, (0.8, 0.95), (2, 1)))
        self.palette.teach(colour_bins(cut(frame, pose), gain), self.segmenter.shape + np.float32(k("ov0", 1.1)) * OVAL, 1.0)
        self.learn_surroundings(colour_bins(pose.cut(frame, eye.extent, size), gain), self.reach, 1.0)
        self.palette.refresh()
        windows = []
        for dx, dy, s, a in ((0, 0, 1, 0), (0.5, 0.5, 1, 0), (0.5, 0, 1.04, 0.1), (0, 0.5, 0.96, -0.1)):
            moved = pose.stretched(s, s, a).shifted(-dx / eye.columns, -dy / eye.rows)
            windows.append((eye.read(self.palette.table, moved, self.reach)[0], (r + dx, r + dy)))
        self.detector.teach(windows)
        self.fit = PoseFit(eye, self.palette.table, pose, self.detector.focus)
        self.typical = 1.0
        self.segmenter.segment(eye, self.palette.table, pose, (), 1.0)
        self.segmenter.matte = self.segmenter.first
        self.segmenter.separation *= 5
        self.beta = self.wanted_beta()
        self.typical = max(eye.look(self.live(), pose, (1, 1)).score, 0.1) * k("t0", 0.72)
        self.usual_colour = eye.look(self.live(), pose, (1, 1)).colour
        self.first_shape = eye.look(self.live(), pose, (1, 1)).shape
        self.first = self.trusted = self.pending = self.snapshot()
        self.usual = 0.6
        self.count = 1
        self.debug = {}
        self.backdrop.compare(scene, gain)
        self.backdrop.learn(scene, gain, grown(pose.box, k("bgrow", 1.3)))
        self.report(Presence.TRACKED, 1.0)

    def wanted_beta(self):
        return k("beta", 0.44) * (max(self.segmenter.separation, 0.05) / 0.4) ** k("betap", 0.26)

    def by_colour(self):
        distinct = self.usual_colour - k("crw", 1.0) * self.rival_colour
        return k("cq", 0.98) * min(max((distinct - k("c0", 0.15)) / k("c1", 0.23), 0), 1) / max(self.usual_colour, 0.1)

    def live(self):
        return Likeness(self.detector.weights, self.palette.table, self.typical, self.beta, self.by_colour())

    def snapshot(self):
        likeness = Likeness(self.detector.weights.copy(), self.palette.table, self.typical, self.beta, self.by_colour())
        return Snapshot(likeness, self.pose, self.age, self.palette.own, self.palette.recent.copy(), self.fit.recent, self.segmenter.shape, compass.rings(self.eye, self.palette.table, self.pose))

    def restore(self, snapshot):
        self.detector.forget_since(snapshot.age)
        self.palette.recent[:] = snapshot.recent
        self.palette.refresh()
        self.fit.recent, self.segmenter.shape, self.typical = snapshot.template, snapshot.shape, snapshot.likeness.typical
        self.trusted = self.pending = snapshot
        self.doubt = 0

    def learn_surroundings(self, bins, place, rate):
        weights = self.ring.copy()
        x, y = round((place[0] + 1) * CELL), round((place[1] + 1) * CELL)
        m = int(k("gap", 2))
        weights[max(y - m, 0) : y + self.eye.extent[1] + m, max(x - m, 0) : x + self.eye.extent[0] + m] = 0
        self.palette.learn_surroundings(bins, weights, rate)

    def relight(self, scene):
        eye = self.eye
        weights = light.EVEN
        if k("lloc", 0.43) and not self.missing:
            u = (np.arange(32, dtype=np.float32) + 0.5) / 32 - self.pose.x / scene.size[0]
            v = (np.arange(24, dtype=np.float32) + 0.5) / 24 - self.pose.y / scene.size[1]
            weights = np.exp(-(u * u + (v * v)[:, None]) / np.float32(2 * k("lloc", 0.43) ** 2))
        gain = eye.gain / light.change(self.coarse, scene.coarse, weights)
        eye.gain = (gain * (light.STANDARD / light.mean_light(scene.coarse) / gain) ** k("leak", 0.0089)).astype(np.float32)
        self.coarse, eye.scene = scene.coarse, scene

    def hunt(self, snapshot, likeness, budget, count, avoid):
        eye = self.eye
        self.sweep += 1
        pose = snapshot.pose.at(self.pose.x, self.pose.y) if snapshot else self.pose
        colours = snapshot.colours if snapshot else self.palette.own
        scales = (1.0,) if self.missing < 3 else (1.0, 0.7, 1.4) if self.missing < 25 else (1.0, 0.7, 1.4, 0.5, 2.0, 0.35, 2.8)
        spots = search.by_colour(eye, colours, pose, scales, count, avoid)
        sights = [eye.look(likeness, spot, search.NEAR) for spot in spots]
        if budget:
            near = avoid is None and self.missing == 0 or self.missing in (2, 6)
            sights.append(eye.look(likeness, *search.tile(eye, pose, None if near else self.sweep, budget)))
        sights = [s for s in sights if eye.scene.holds(s.pose.x, s.pose.y) and (avoid is None or overlap(avoid.box, s.pose.box) < 0.1)]
        if not sights:
            self.loudest = 0.0
            return None
        self.loudest = max(s.colour for s in sights)
        best = max(sights, key=lambda s: s.score)
        if avoid is None and self.missing >= 1 and best.quality > k("cl0", 0.33):
            best = search.settle(eye, likeness, best, self.sweep, (snapshot or self.trusted).rings)
        return best

    def update(self, scene: Scene, learn: bool, spare: bool, before, after) -> None:
        self.age += 1
        self.leisure += spare
        eye = self.eye
        width, height = scene.size
        self.relight(scene)
        eye.still = eye.taken = self.backdrop.compare(scene, eye.gain)
        crowded = any(overlap(other.box, grown(self.pose.box, 1.3)) for other in (*before, *after))
        lead = 1.0 if crowded else k("vel", 0.53)
        learn = learn and not crowded
        guess = self.pose.at(min(max(self.pose.x + lead * self.velocity[0], 0), width), min(max(self.pose.y + lead * self.velocity[1], 0), height))
        grow = math.exp(k("cs", 0.62) * self.growth)
        guess = guess.stretched(grow, grow, k("ct", 0.8) * self.spin)
        if before or after:
            eye.taken = np.maximum(eye.still, scene.claims(before, after, guess.box if not self.missing else None))
        live = self.live()
        sight = eye.look(live, guess, self.reach, k("mp", 0.46))
        self.debug = dict(q=sight.quality, shape=sight.shape, colour=sight.colour, typ=self.typical, st=self.backdrop.stillness, ri=self.rival, do=self.doubt, uc=self.usual_colour, rc=self.rival_colour)
        jumped = False
        bar = min(max(k("far", 0.7), self.rival + k("rmar", 0.051)), 0.9)
        weak = self.missing > 0 or sight.quality < k("wide", 0.4)
        if weak or spare and (self.doubt and self.leisure % k("dper", 3) == 0 or self.leisure % k("per", 8) == 1):
            if self.missing:
                snapshot = self.first if self.missing % 4 == 3 else self.trusted if self.doubt else None
            elif self.doubt:
                snapshot = self.first if self.sweep % 4 == 3 else self.trusted
            else:
                snapshot = self.first if not weak and self.sweep % 3 == 2 else None
            likeness = snapshot.likeness if snapshot else live
            budget = k("budget", 7000) if weak else k("budget2", 2500)
            other = self.hunt(snapshot, likeness, budget, 3 if weak else 2, None if weak else sight.pose)
            if other is not None:
                self.debug["far"] = other.quality
                here = eye.look(likeness, sight.pose, (1, 1)).quality if snapshot and other.quality > bar else sight.quality
                if other.quality > bar + (0 if weak else k("farx", 0.19)) and other.quality > here + (k("margin", 0.31) if weak else k("margin2", 0.2)):
                    if snapshot:
                        self.restore(snapshot)
                        live = self.live()
                    self.anchors = 0
                    sight, jumped = eye.look(live, other.pose, self.reach, 1.0), True
                elif learn and not weak and not self.doubt:
                    if snapshot is None:
                        self.rival = max(other.quality, self.rival * k("rdec", 0.9))
                    self.rival_colour += (1 if self.loudest > self.rival_colour else 0.2) * (self.loudest - self.rival_colour)
                    if overlap(grown(sight.pose.box, 1.3), other.pose.box) == 0:
                        self.detector.reject(eye.read(live.table, other.pose, (3, 3))[0], self.age)
        need = k("keep", 0.54) if self.missing == 0 else min(k("back", 0.45) + k("backd", 0.055) * guess.distance(sight.pose), bar)
        pose = sight.pose
        quality = sight.quality
        if quality >= need or jumped:
            pose = self.fit.refine(eye, live.table, sight.pose)
            self.debug.update(re=self.fit.likeness / self.usual, fi=self.fit.first_likeness)
            if not jumped:
                quality *= min(self.fit.likeness / self.usual, 1.0) ** k("qre", 0.18) if self.fit.likeness > 0 else 0
        if quality < need and not jumped:
            self.missing += 1
            self.spin = self.growth = 0.0
            if self.missing < k("tdn", 10):
                self.typical *= k("tdec", 0.99)
            if self.missing <= k("coast", 8):
                self.pose = sight.pose if not crowded and sight.quality > k("follow", 0.38) and guess.distance(sight.pose) < k("fold", 0.66) else guess
            if not crowded:
                self.velocity = self.velocity[0] * 0.7, self.velocity[1] * 0.7
            self.report(Presence.COASTING if self.missing <= 10 else Presence.LOST, max(quality, 0))
            return
        if jumped or self.missing:
            self.velocity = 0.0, 0.0
        else:
            rigid = min(max(self.fit.likeness / k("rigid", 0.87), 0), 1) ** k("rigidp", 4.4)
            self.spin += 0.6 * (rigid * (pose.angle - self.pose.angle) - self.spin)
            self.growth += 0.4 * (rigid * math.log(pose.size / self.pose.size) - self.growth)
            vr = k("vr", 0.64)
            self.velocity = tuple(v + vr * (m - v) for v, m in zip(self.velocity, (pose.x - self.pose.x, pose.y - self.pose.y)))
        self.missing = 0
        self.segmenter.segment(eye, live.table, pose, before, self.fit.first_likeness)
        pose = self.segmenter.pull(pose, k("pull", 0.0091), k("pullxy", 0.088))
        self.debug["sep"] = self.segmenter.separation
        s = min(max(pose.size, 8), max(width, height)) / pose.size * (self.first.pose.size / pose.size) ** k("sback", 0.0034)
        a = (pose.width / pose.height / self.first_aspect) ** (-k("aback", 0.0013) / 2)
        self.pose = pose = pose.stretched(s * a, s / a, -k("tback", 0.01) * math.sin(pose.angle))
        self.count += 1
        rate = max(k("tr", 0.015), 1 / (self.count + k("tn", 5.0)))
        self.typical += rate * (sight.score - self.typical)
        self.beta += rate * (self.wanted_beta() - self.beta)
        self.usual_colour += rate * (sight.colour - self.usual_colour)
        self.usual += rate * (self.fit.likeness - self.usual)
        if learn and quality > k("learn", 0.56):
            self.learn(sight, spare)
        if self.age % k("check", 4) == 0:
            agree = eye.look(self.trusted.likeness, pose, (1, 1)).quality
            self.debug["ag"] = agree
            if learn and self.fit.first_likeness < k("reanc", 0.63) and self.age % 8 == 0:
                self.anchor(sight)
            if agree > k("agree", 0.6) or self.doubt > k("dmax", 20):
                self.trusted, self.pending, self.doubt = self.pending, self.snapshot(), 0
            else:
                self.doubt += 1
        self.report(Presence.TRACKED, quality)

    def anchor(self, sight):
        self.anchors += 1
        size = self.pose.size / self.first.pose.size
        likeness = self.first.likeness
        here = self.eye.look(likeness, self.pose, (1, 1))
        pose = self.first.pose.at(self.pose.x, self.pose.y).stretched(size, size, self.pose.angle)
        zoom = (1, 1.2, 1, 0.83)[self.anchors % 4]
        turn = compass.turn(self.first.rings, compass.rings(self.eye, self.palette.table, pose))
        tried = self.eye.look(likeness, pose.stretched(zoom, zoom, turn), (2, 2))
        if tried.shape > k("anc1", 0.63) * self.first_shape and tried.score > k("anc2", 1.3) * here.score:
            self.restore(self.first)
            self.pose = tried.pose

    def learn(self, sight: Sight, spare):
        eye, window = self.eye, sight.window
        dx, dy = self.pose.x - window.x, self.pose.y - window.y
        cos, sin = math.cos(window.angle), math.sin(window.angle)
        r = self.reach[0]
        place = r + (cos * dx - sin * dy) / window.width * eye.columns, r + (sin * dx + cos * dy) / window.height * eye.rows
        every = k("every", 2)
        self.fit.learn(k("lr_t", 0.051))
        self.segmenter.learn(k("lr_s", 0.14))
        if self.age % every == 0:
            self.detector.learn(sight.cells, place, k("lr", 0.015) * every, self.age)
        elif spare:
            self.detector.rehearse(int(k("reh", 1)))
        if self.age % 2 == 1:
            self.palette.learn_object(self.segmenter.bins, self.segmenter.matte + np.float32(k("ov", 0.41)) * OVAL, 2 * k("lr_p", 0.015))
            self.learn_surroundings(sight.bins, place, 2 * k("lr_b", 0.031))
            self.palette.refresh()
            if not self.doubt:
                self.backdrop.learn(eye.scene, eye.gain, grown(self.pose.box, k("bgrow", 1.3)))

    def report(self, state, confidence):
        pose, size = self.pose, self.eye.scene.size
        span = pose.size * math.sqrt(max(self.first_aspect, 1 / self.first_aspect))
        if state is Presence.TRACKED and self.age:
            pose = self.segmenter.pull(pose, k("outs", 0.4), k("outxy", 0.42))
        self.quality = confidence
        self.seen = Observation(state, pose.bounds(self.roundness), float(min(confidence, 1)), size, span, pose.angle)
        if state is Presence.TRACKED:
            self.seen.matte, self.seen.mask_rect = self.segmenter.upright(size)
