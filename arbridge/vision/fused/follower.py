"""One object under the fused method."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from arbridge.state import Box, Presence
from arbridge.vision.boxes import covering_rect
from arbridge.vision.colour.blobs import biggest_blob
from arbridge.vision.fused import light
from arbridge.vision.fused.detector import Detector
from arbridge.vision.fused.features import CELL, PROBABILITY, describe
from arbridge.vision.fused.knobs import k
from arbridge.vision.fused.palette import Palette, colour_bins, look_up
from arbridge.vision.fused.pose import Pose
from arbridge.vision.observation import Observation

SEG, SEGX = 72, 48


class Sight(NamedTuple):
    pose: Pose
    score: float
    shape: float
    colour: float
    cells: np.ndarray
    bins: np.ndarray
    place: tuple[float, float]
    window: Pose


def vertex(left, middle, right):
    bend = 2 * middle - left - right
    return min(max((right - left) / (2 * bend), -1), 1) if bend > 1e-9 else 0.0


def peak(response, choice):
    y, x = divmod(int(choice.argmax()), choice.shape[1])
    dx = vertex(*response[y, x - 1 : x + 2].tolist()) if 0 < x < choice.shape[1] - 1 else 0
    dy = vertex(*response[y - 1 : y + 2, x].tolist()) if 0 < y < choice.shape[0] - 1 else 0
    return x, y, dx, dy


class FusedFollower:
    def __init__(self, frame: np.ndarray, box: Box, mask: np.ndarray) -> None:
        self.pose = Pose.of(box)
        aspect = min(max(box[2] / box[3], 1 / 4), 4) ** k("asp", 0.5)
        n = k("cells", 10)
        self.nw, self.nh = round(n * aspect), round(n / aspect)
        self.extent = self.nw * CELL, self.nh * CELL
        self.thumb = light.thumbnail(frame)
        self.gain = (light.STANDARD / light.mean_light(self.thumb)).astype(np.float32)
        self.reach = int(k("reach", 11))
        self.detector = Detector(self.nw + 2, self.nh + 2)
        self.palette = Palette()
        self.velocity = np.zeros(2)
        self.missing = 0
        self.age = 0
        self.first_aspect = box[2] / box[3]
        self.first_size = self.pose.size
        self.frame_size = frame.shape[1], frame.shape[0]
        self.rng = np.random.default_rng(0)
        r = self.reach
        self.offsets = (np.arange(-r, r + 1) ** 2 + np.arange(-r, r + 1)[:, None] ** 2) / n**2
        self.prior = (1 - k("mp", 0.5) * (1 - np.exp(-self.offsets / (2 * k("ms", 0.7) ** 2)))).astype(np.float32)
        size = self.window_size(r, r)
        u = (np.arange(size[0]) + 0.5 - size[0] / 2) / self.extent[0] * 2
        v = (np.arange(size[1]) + 0.5 - size[1] / 2) / self.extent[1] * 2
        self.ring = np.exp(-(u**2 + v[:, None] ** 2) / (2 * k("ring", 2.5) ** 2)).astype(np.float32)
        u = (np.arange(SEG) + 0.5 - SEG / 2) / SEGX * 2
        self.radius = ((abs(u) ** 3 + abs(u[:, None]) ** 3) ** (1 / 3)).astype(np.float32)
        self.oval = 1 / (1 + (self.radius / 0.85) ** 8)
        shape = self.pose.cut(mask, (SEGX, SEGX), (SEG, SEG)).astype(np.float32) / 255
        self.shape = shape
        self.first_shape = shape.copy()
        self.spread0 = self.moments(shape)
        patch = self.pose.cut(frame, (SEGX, SEGX), (SEG, SEG))
        self.palette.teach(colour_bins(patch, self.gain), shape + k("ov0", 0.1) * self.oval, 1.0)
        bins = colour_bins(self.pose.cut(frame, self.extent, size), self.gain)
        self.learn_surroundings(bins, (r, r), 1.0)
        self.palette.refresh()
        self.look_colour = cv2.resize(patch, (18, 18), interpolation=cv2.INTER_AREA) * self.gain
        windows = []
        for dx, dy, s, a in ((0, 0, 1, 0), (0.5, 0.5, 1, 0), (0.5, 0, 1.04, 0.1), (0, 0.5, 0.96, -0.1)):
            pose = self.pose.stretched(s, s, a).shifted(-dx / self.nw, -dy / self.nh)
            windows.append((self.cells(frame, pose, size)[0], (r + dx, r + dy)))
        self.detector.teach(windows)
        self.fit_focus = np.pad(np.sqrt(self.detector.focus), 1)[..., None]
        self.template = self.first_template = self.variants(frame, self.pose)[0]
        self.typical = None
        sight = self.look(frame, self.pose, r, r, self.prior)
        self.typical = sight.score * k("t0", 0.8)
        self.sweep = 0
        self.debug = {}
        self.separation = 0.0
        self.report(Presence.TRACKED, 1.0, shape)

    def moments(self, matte):
        m = cv2.moments(matte)
        area = m["m00"] + 1e-6
        return np.array(
            [m["m10"] / area, m["m01"] / area, math.sqrt(m["mu20"] / area + 1), math.sqrt(m["mu02"] / area + 1)]
        )

    def window_size(self, rx, ry):
        return (self.nw + 2 + 2 * rx) * CELL, (self.nh + 2 + 2 * ry) * CELL

    def cells(self, frame, pose, size):
        patch = pose.cut(frame, self.extent, size)
        bins = colour_bins(patch, self.gain)
        return describe(patch, self.gain, look_up(self.palette.table, bins)), bins

    def learn_surroundings(self, bins, place, rate):
        weights = self.ring.copy()
        x, y = round((place[0] + 1) * CELL), round((place[1] + 1) * CELL)
        m = 2
        weights[max(y - m, 0) : y + self.extent[1] + m, max(x - m, 0) : x + self.extent[0] + m] = 0
        self.palette.learn_surroundings(bins, weights, rate)

    def colour_response(self, cells):
        p = np.ascontiguousarray(cells[..., PROBABILITY]) / (2 * k("wp", 0.3))

        def box(f):
            w, h = (n - 2 * round(n * (1 - f) / 2) for n in (self.nw, self.nh))
            out = cv2.blur(p, (w, h))
            y, x = (self.nh + 2) // 2, (self.nw + 2) // 2
            return out[y : y + len(p) - self.nh - 1, x : x + p.shape[1] - self.nw - 1]

        return (box(0.6) + box(1)) / 2 - k("sur", 0.7) * box(1.8) + 0.3 * (1 - k("sur", 0.7))

    def look(self, frame, pose, rx, ry, prior=None) -> Sight:
        cells, bins = self.cells(frame, pose, self.window_size(rx, ry))
        shape = self.detector.respond(cells)
        colour = self.colour_response(cells)
        response = shape + k("beta", 0.7) * colour
        x, y, dx, dy = peak(response, response if prior is None else response * prior)
        found = pose.shifted((x + dx - rx) / self.nw, (y + dy - ry) / self.nh)
        return Sight(
            found, float(response[y, x]), float(shape[y, x]), float(colour[y, x]), cells, bins, (x + dx, y + dy), pose
        )

    def variants(self, frame, pose):
        s, a, t = k("ds", 1.08), k("da", 1.08), k("dt", 0.12)
        size = self.window_size(1, 1)
        poses = [pose] + [
            pose.stretched(*c) for c in ((1 / s, 1 / s), (s, s), (1 / a, a), (a, 1 / a), (1, 1, -t), (1, 1, t))
        ]
        patch = np.vstack([p.cut(frame, self.extent, size) for p in poses])
        cells = describe(patch, self.gain, look_up(self.palette.table, colour_bins(patch, self.gain)))
        flat = (cells.reshape(7, self.nh + 4, self.nw + 4, -1) * self.fit_focus).reshape(7, -1)
        return flat / (np.sqrt(np.einsum("ij,ij->i", flat, flat))[:, None] + 1e-6)

    def fit(self, frame, pose):
        flat = self.variants(frame, pose)
        recent, first = flat @ self.template / np.linalg.norm(self.template), flat @ self.first_template
        s = (recent + k("anchor", 1.0) * max(first[0], 0) ** 2 * first).tolist()

        def step(i, ridge):
            return min(max((s[i + 1] - s[i]) / (2 * max(2 * s[0] - s[i] - s[i + 1], 0) + ridge), -1), 1)

        ds = k("ds", 1.08) ** (k("gs", 0.8) * step(1, k("rs", 0.02)))
        da = k("da", 1.08) ** (k("ga", 0.5) * step(3, k("ra", 0.03)))
        dt = k("dt", 0.12) * k("gt", 0.8) * step(5, k("rt", 0.03))
        self.debug.update(recent=recent[0], first=first[0])
        return pose.stretched(ds * da, ds / da, dt), flat[0]

    def segment(self, frame, pose):
        patch = pose.cut(frame, (SEGX, SEGX), (SEG, SEG))
        bins = colour_bins(patch, self.gain)
        p = np.clip(look_up(self.palette.table, bins), 0.03, 0.97)
        prior = cv2.blur(self.shape, (7, 7)) * k("sw", 0.6) + self.oval * (0.9 - k("sw", 0.6)) + k("s0", 0.06)
        post = p * prior / (p * prior + (1 - p) * (1 - prior) * k("sb", 0.7))
        post = cv2.GaussianBlur(post, (5, 5), 1.0)
        blob = biggest_blob(post, seed=0.6, grow=0.4)
        return patch, bins, p, post * (cv2.dilate(blob, None) > 0)

    def search(self, frame) -> Sight | None:
        width, height = self.frame_size
        pose = self.pose
        cell = pose.size / math.sqrt(self.nw * self.nh)
        budget = k("budget", 7000)
        best = None
        cw, ch = pose.width / self.nw, pose.height / self.nh
        cos, sin = abs(math.cos(pose.angle)), abs(math.sin(pose.angle))
        across, down = (width * cos + height * sin) / cw, (width * sin + height * cos) / ch
        if across * down < budget:
            centre, rx, ry = pose.at(width / 2, height / 2), int(across / 2), int(down / 2)
            rx, ry = max(rx - self.nw // 3, 2), max(ry - self.nh // 3, 2)
        else:
            side = math.sqrt(budget)
            rx = ry = int(side / 2 - 5)
            nx, ny = math.ceil(width / (2 * rx * cw)), math.ceil(height / (2 * ry * ch))
            tile = self.sweep % (nx * ny)
            centre = pose.at((tile % nx + 0.5) * width / nx, (tile // nx + 0.5) * height / ny)
            if self.missing == 0:
                centre = pose
            else:
                self.sweep += 1
        candidates = [self.look(frame, centre, rx, ry).pose]
        candidates += self.proposals(frame, 3)
        for candidate in candidates:
            if not (0 < candidate.x < width and 0 < candidate.y < height):
                continue
            sight = self.look(frame, candidate, 3, 3)
            if best is None or sight.score > best.score:
                best = sight
        return best

    def proposals(self, frame, count):
        width, height = self.frame_size
        step = max(self.pose.size / 6, math.sqrt(width * height / 30000))
        size = max(round(width / step), 4), max(round(height / step), 4)
        bins = colour_bins(cv2.resize(frame, size), self.gain)
        room = np.bincount(bins.ravel(), minlength=len(self.palette.table)).astype(np.float32) / bins.size
        p = look_up(self.palette.against(room * 2), bins)
        _, _, w, h = self.box(self.pose)
        inner = cv2.blur(p, (int(w / step * 0.4) * 2 + 1, int(h / step * 0.4) * 2 + 1))
        outer = cv2.blur(p, (int(w / step) * 2 + 1, int(h / step) * 2 + 1))
        response = inner - 0.7 * outer
        found = []
        for _ in range(count):
            _, _, _, (x, y) = cv2.minMaxLoc(response)
            found.append(self.pose.at((x + 0.5) * width / size[0], (y + 0.5) * height / size[1]))
            cv2.ellipse(response, (x, y), (int(w / step * 0.7) + 1, int(h / step * 0.7) + 1), 0, 0, 360, -1, -1)
        return found

    def update(self, frame: np.ndarray, learn: bool) -> None:
        self.age += 1
        self.frame_size = width, height = frame.shape[1], frame.shape[0]
        thumb = light.thumbnail(frame)
        self.gain = self.gain / light.change(self.thumb, thumb, light.EVEN)
        self.thumb = thumb
        r = self.reach
        v = self.velocity * k("vel", 0.6)
        guess = self.pose.at(min(max(self.pose.x + v[0], 0), width), min(max(self.pose.y + v[1], 0), height))
        sight = self.look(frame, guess, r, r, self.prior)
        quality = sight.score / self.typical
        self.debug = dict(q=quality, shape=sight.shape, colour=sight.colour, typ=self.typical)
        jumped = False
        need = k("keep", 0.4) if self.missing == 0 else k("back", 0.5)
        if quality < k("wide", 0.55):
            other = self.search(frame)
            if other is not None:
                q = other.score / self.typical
                self.debug["far"] = q
                if q > k("far", 0.6) and q > quality + k("margin", 0.15):
                    sight = self.look(frame, other.pose, r, r, self.prior)
                    quality, jumped = sight.score / self.typical, True
        if quality < need:
            self.missing += 1
            if self.missing <= k("coast", 5):
                self.pose = sight.pose if quality > k("follow", 0.25) else guess
            self.velocity *= 0.7
            self.typical *= k("tdecay", 0.995)
            self.report(Presence.COASTING if self.missing <= 8 else Presence.LOST, max(quality, 0), None)
            return
        pose, looks = self.fit(frame, sight.pose)
        moved = np.array([pose.x - self.pose.x, pose.y - self.pose.y])
        self.velocity = moved * 0 if jumped or self.missing else self.velocity + k("vr", 0.7) * (moved - self.velocity)
        self.missing = 0
        patch, bins, p, matte = self.segment(frame, pose)
        inside = float((p * self.shape).sum() / (self.shape.sum() + 1e-6))
        outside = float(p[self.radius > 1.2].mean())
        self.separation += 0.2 * (inside - outside - self.separation)
        self.debug["sep"] = self.separation
        trust = min(max((self.separation - k("sep0", 0.35)) / k("sep1", 0.3), 0), 1) * k("pull", 0.2)
        self.matte_pose = pose
        if trust > 0 and matte.sum() > 50:
            m = self.moments(matte)
            dx, dy = (m[:2] - self.spread0[:2]) / SEGX * trust * k("pullxy", 1)
            sx, sy = np.clip(m[2:] / self.spread0[2:], 0.6, 1.5) ** trust
            pose = pose.shifted(dx, dy).stretched(sx, sy)
        s = min(max(pose.size, 8), max(width, height)) / pose.size
        self.pose = pose.stretched(s, s)
        self.typical += k("tr", 0.04) * (sight.score - self.typical)
        if learn and quality > k("learn", 0.5):
            small = cv2.resize(patch, (18, 18), interpolation=cv2.INTER_AREA) * self.gain
            shift = light.change(self.look_colour, small, cv2.resize(self.oval, (18, 18)) + np.float32(k("lctx", 0.3)))
            self.gain = (self.gain / shift ** k("lg", 0.3)).astype(np.float32)
            self.look_colour += k("lr_c", 0.05) * (small - self.look_colour)
            dx, dy = self.pose.x - sight.window.x, self.pose.y - sight.window.y
            cos, sin = math.cos(sight.window.angle), math.sin(sight.window.angle)
            place = (
                r + (cos * dx - sin * dy) / sight.window.width * self.nw,
                r + (sin * dx + cos * dy) / sight.window.height * self.nh,
            )
            self.detector.learn(sight.cells, place, k("lr", 0.025))
            self.detector.rehearse(int(k("reh", 2)))
            self.template = self.template + k("lr_t", 0.03) * (looks - self.template)
            self.palette.learn_object(bins, matte + np.float32(k("ov", 0.1)) * self.oval, k("lr_p", 0.03))
            self.learn_surroundings(sight.bins, place, k("lr_b", 0.08))
            self.palette.refresh()
            self.shape += k("lr_s", 0.1) * (matte - self.shape)
            if self.age % k("neg", 5) == 1:
                self.learn_rival(frame)
        self.report(Presence.TRACKED, min(quality, 1), matte)

    def learn_rival(self, frame):
        width, height = self.frame_size
        options = (
            [p for p in self.proposals(frame, 4) if p.distance(self.pose) > 1.2] if self.rng.random() < 0.5 else []
        )
        pose = (
            options[self.rng.integers(len(options))]
            if options
            else self.pose.at(self.rng.uniform(0, width), self.rng.uniform(0, height))
        )
        gap = max(
            abs(pose.x - self.pose.x) / self.pose.width * self.nw,
            abs(pose.y - self.pose.y) / self.pose.height * self.nh,
        )
        r = min(int(gap * 0.7 - 5), self.reach)
        if r >= 2:
            self.detector.reject(self.cells(frame, pose, self.window_size(r, r))[0])

    def box(self, pose):
        cos, sin = math.cos(pose.angle), math.sin(pose.angle)
        e = k("boxp", 2.0)
        w = (abs(pose.width * cos) ** e + abs(pose.height * sin) ** e) ** (1 / e)
        h = (abs(pose.width * sin) ** e + abs(pose.height * cos) ** e) ** (1 / e)
        return pose.x - w / 2, pose.y - h / 2, w, h

    def report(self, state, confidence, matte):
        pose = self.pose
        span = pose.size * math.sqrt(max(self.first_aspect, 1 / self.first_aspect))
        self.seen = Observation(
            state, tuple(map(float, self.box(pose))), float(confidence), self.frame_size, span, float(pose.angle)
        )
        if matte is None:
            return
        to_frame = getattr(self, "matte_pose", pose).frame_from_patch((SEGX, SEGX), (SEG, SEG))
        solid = (matte * 255).astype(np.uint8)
        x, y, w, h = cv2.boundingRect(solid)
        corners = (
            np.array([[x - 1, y - 1, 1], [x + w, y - 1, 1], [x - 1, y + h, 1], [x + w, y + h, 1]]) @ to_frame.T + 0.5
        )
        low, high = corners.min(0), corners.max(0)
        rect = covering_rect((*low, *(high - low)), self.frame_size)
        if not (w and rect[2] and rect[3]):
            return
        shrink = min(1, 80 / max(rect[2:]))
        size = max(round(rect[2] * shrink), 1), max(round(rect[3] * shrink), 1)
        sx, sy = size[0] / rect[2], size[1] / rect[3]
        to_matte = to_frame * [[sx], [sy]]
        to_matte[:, 2] += (0.5 - rect[0]) * sx - 0.5, (0.5 - rect[1]) * sy - 0.5
        self.seen.matte, self.seen.mask_rect = cv2.warpAffine(solid, to_matte, size), rect
