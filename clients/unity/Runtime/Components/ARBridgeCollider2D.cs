using System.Collections.Generic;
using UnityEngine;

namespace Arbridge
{
    /// <summary>Gives a PolygonCollider2D a real object's outline.</summary>
    [AddComponentMenu("arbridge/ARBridge Collider 2D"), RequireComponent(typeof(PolygonCollider2D))]
    [DisallowMultipleComponent, DefaultExecutionOrder(Order + 1)]  // After a follower has moved the GameObject.
    public sealed class ARBridgeCollider2D : ARBridgeOutlineBehaviour
    {
        readonly List<Vector2> _path = new List<Vector2>();
        PolygonCollider2D _collider;

        // Physics may step before the first Update, and a new polygon is a pentagon.
        protected override void Attach() => (_collider = GetComponent<PolygonCollider2D>()).enabled = false;

        protected override void Shape(ARBridgeObject subject, in PictureView view)
        {
            float depth = view.DepthOf(transform);
            _path.Clear();
            for (int i = 0; i < subject.Outline.Count; i++)
                _path.Add(transform.InverseTransformPoint(view.ToWorld(subject.Outline[i], depth)));
            _collider.pathCount = 1;
            _collider.SetPath(0, _path);
        }

        protected override void SetSolid(bool isSolid)
        {
            if (_collider != null) _collider.enabled = isSolid;
        }
    }
}
