using System;
using System.Collections.Generic;
using System.Numerics;

namespace Starfall
{
    /// <summary>A real object's outline, swept from each place at which the camera saw it to the next.</summary>
    public sealed class Bat
    {
        // Seconds. Across a longer gap between two sightings the path is anybody's guess.
        const float LongestSweep = 0.25f;

        readonly List<Vector2> _shape = new List<Vector2>();  // Around the centre.
        Vector2 _target, _velocity;
        float _reach, _sweepLeft, _sinceSeen, _angle, _spin;
        double _seenAt;
        int _finds;

        public bool IsPresent => _shape.Count >= 3;

        public Vector2 Centre { get; private set; }

        /// <param name="time">When the frame was captured, in seconds on any clock.</param>
        /// <param name="finds">If this changes the object has jumped, and hits nothing on the way.</param>
        /// <param name="angle">Radians anticlockwise.</param>
        public void See(IReadOnlyList<Vector2> outline, double time, int finds, float angle = 0)
        {
            float interval = (float)(time - _seenAt);
            bool sweeps = IsPresent && finds == _finds && interval > 0 && interval <= LongestSweep;
            Hide();
            if (outline.Count < 3) return;
            Vector2 low = outline[0], high = low;
            for (int i = 1; i < outline.Count; i++)
                (low, high) = (Vector2.Min(low, outline[i]), Vector2.Max(high, outline[i]));
            Vector2 centre = (low + high) / 2;
            for (int i = 0; i < outline.Count; i++) _shape.Add(outline[i] - centre);

            float turn = MathF.IEEERemainder(angle - _angle, 2 * MathF.PI);
            (_velocity, _spin) = sweeps ? ((centre - _target) / interval, turn / interval) : default;
            (_target, _reach, _angle, _seenAt, _finds) = (centre, (high - centre).Length(), angle, time, finds);
            (_sweepLeft, _sinceSeen) = (sweeps ? interval : 0, 0);
            if (!sweeps) Centre = centre;
        }

        public void Hide() => _shape.Clear();

        /// <summary>A flick of the wrist moves the tip faster than the middle.</summary>
        public Vector2 VelocityAt(Vector2 point) =>
            _velocity + _spin * new Vector2(Centre.Y - point.Y, point.X - Centre.X);

        /// <summary>Whether a disc touches it, and if so the way out and how far that is.</summary>
        public bool Touches(Vector2 centre, float radius, out Vector2 normal, out float depth)
        {
            (normal, depth) = (Vector2.UnitY, 0);
            float turnLeft = _spin * _sweepLeft;  // The shape is as it will be at the end of the sweep.
            Vector2 point = Turned(centre - Centre, turnLeft), nearest = default;
            if (!IsPresent || point.Length() > _reach + radius) return false;
            float least = float.MaxValue;
            bool isInside = false;
            for (int i = 0, previous = _shape.Count - 1; i < _shape.Count; previous = i++)
            {
                Vector2 a = _shape[previous], b = _shape[i], edge = b - a;
                if (a.Y > point.Y != b.Y > point.Y && point.X < a.X + edge.X * (point.Y - a.Y) / edge.Y)
                    isInside = !isInside;
                Vector2 onEdge =
                    a + edge * Math.Clamp(Vector2.Dot(point - a, edge) / Math.Max(edge.LengthSquared(), 1e-6f), 0, 1);
                float squared = Vector2.DistanceSquared(point, onEdge);
                if (squared < least) (least, nearest) = (squared, onEdge);
            }
            float distance = MathF.Sqrt(least) * (isInside ? -1 : 1);
            if (Math.Abs(distance) > 1e-3f) normal = Turned((point - nearest) / distance, -turnLeft);
            depth = radius - distance;
            return depth > 0;
        }

        /// <summary>Units a second on the present sweep, which may be making up for an unfinished one.</summary>
        internal float SweepSpeed =>
            IsPresent && _sweepLeft > 0 ? Vector2.Distance(Centre, _target) / _sweepLeft + Math.Abs(_spin) * _reach : 0;

        internal static Vector2 Turned(Vector2 vector, float radians) =>
            Vector2.Transform(vector, Matrix3x2.CreateRotation(radians));

        internal void Step(float seconds)
        {
            Centre = seconds >= _sweepLeft ? _target : Vector2.Lerp(Centre, _target, seconds / _sweepLeft);
            _sweepLeft = Math.Max(_sweepLeft - seconds, 0);
            _sinceSeen += seconds;
            if (_sinceSeen > LongestSweep) (_velocity, _spin) = (Vector2.Zero, 0);
        }
    }
}
