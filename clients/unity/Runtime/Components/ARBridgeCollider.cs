using System.Collections.Generic;
using UnityEngine;

namespace Arbridge
{
    /// <summary>Shapes a PolygonCollider2D like a real object's outline in the picture, and turns it off while that is lost.</summary>
    [AddComponentMenu("arbridge/ARBridge Collider"), RequireComponent(typeof(PolygonCollider2D)), DisallowMultipleComponent]
    [DefaultExecutionOrder(Order + 1)]  // After a follower on the same GameObject has moved it.
    public sealed class ARBridgeCollider : ARBridgeObjectBehaviour
    {
        readonly List<Vector2> _path = new List<Vector2>();
        PolygonCollider2D _collider;
        long _sequence;

        protected override Extras Needs => Extras.Outlines;

        protected override void Attach() => (_collider, _sequence) = (GetComponent<PolygonCollider2D>(), 0);

        protected override void Refresh()
        {
            (IReadOnlyList<Vector2> outline, PictureView view) = (Tracked?.Outline, Source.View);
            bool hasShape = outline?.Count >= 3 && view.IsReady;
            // The physics engine builds its shapes anew for each path, so only a new state gets one.
            if (hasShape && Source.Sequence != _sequence)
            {
                _sequence = Source.Sequence;
                float depth = view.DepthOf(transform);
                _path.Clear();
                for (int i = 0; i < outline.Count; i++) _path.Add(transform.InverseTransformPoint(view.ToWorld(outline[i], depth)));
                _collider.pathCount = 1;
                _collider.SetPath(0, _path);
            }
            _collider.enabled = hasShape;
        }

        protected override void Detach()
        {
            if (_collider != null) _collider.enabled = false;
        }
    }
}
