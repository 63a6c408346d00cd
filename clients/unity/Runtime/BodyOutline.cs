using System.Collections.Generic;
using UnityEngine;

namespace Arbridge
{
    /// <summary>
    /// An object's outline in the frame of a body that moves and rolls with it. A new shape makes physics forget its
    /// contacts, so the corners are kept until the real outline has strayed from them.
    /// </summary>
    internal sealed class BodyOutline
    {
        // A convex collider may have 255 triangles, and each corner makes four.
        const int MostCorners = 48;

        // Of the distance from the middle to the farthest corner.
        const float Tolerance = 0.05f;

        List<Vector2> _seen = new List<Vector2>(MostCorners);

        /// <summary>In the world's units. Clear it to have it renewed.</summary>
        public List<Vector2> Corners { get; private set; } = new List<Vector2>(MostCorners);

        /// <summary>Whether the last call changed <see cref="Corners"/>.</summary>
        public bool IsRenewed { get; private set; }

        /// <summary>False if the outline has no area, for which physics would log an error.</summary>
        public bool TryFit(ARBridgeObject subject, in PictureView view, float depth, out Pose pose)
        {
            (pose, IsRenewed) = (default, false);
            IReadOnlyList<Vector2> outline = subject.Outline;
            if (!HasArea(outline)) return false;
            pose.position = view.ToWorld(subject.Box.center, depth);
            pose.rotation = view.Camera.transform.rotation * Quaternion.AngleAxis(subject.Angle, Vector3.forward);
            (Quaternion back, int count) = (Quaternion.Inverse(pose.rotation), Mathf.Min(outline.Count, MostCorners));
            float reach = 0;
            _seen.Clear();
            for (int i = 0; i < count; i++)
            {
                _seen.Add(back * (view.ToWorld(outline[i * outline.Count / count], depth) - pose.position));
                reach = Mathf.Max(reach, _seen[i].magnitude);
            }
            IsRenewed = !LiesOn(_seen, Corners, Tolerance * reach) || !LiesOn(Corners, _seen, Tolerance * reach);
            if (IsRenewed) (Corners, _seen) = (_seen, Corners);
            return true;
        }

        static bool HasArea(IReadOnlyList<Vector2> outline)
        {
            float twice = 0;
            for (int i = 0, previous = outline.Count - 1; i < outline.Count; previous = i++)
                twice += (outline[previous].x - outline[i].x) * (outline[previous].y + outline[i].y);
            return twice * twice > 64;
        }

        // Each search begins at the edge that the last corner lay on, where it usually ends too.
        static bool LiesOn(List<Vector2> corners, List<Vector2> polygon, float within)
        {
            int edge = 0, count = polygon.Count;
            foreach (Vector2 corner in corners)
                for (int tried = 0; ; tried++, edge = (edge + 1) % count)
                {
                    if (tried == count) return false;
                    Vector2 start = polygon[edge], along = polygon[(edge + 1) % count] - start;
                    float share = Vector2.Dot(corner - start, along) / Mathf.Max(Vector2.Dot(along, along), 1e-12f);
                    if ((start + along * Mathf.Clamp01(share) - corner).magnitude <= within) break;
                }
            return true;
        }
    }
}
