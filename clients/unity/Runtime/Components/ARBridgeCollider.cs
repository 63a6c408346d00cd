using System.Collections.Generic;
using UnityEngine;

namespace Arbridge
{
    /// <summary>Makes a convex MeshCollider a slab with a real object's outline, at the object's depth.</summary>
    [AddComponentMenu("arbridge/ARBridge Collider"), RequireComponent(typeof(MeshCollider))]
    [DisallowMultipleComponent, DefaultExecutionOrder(Order + 1)]  // After a follower has moved the GameObject.
    public sealed class ARBridgeCollider : ARBridgeOutlineBehaviour
    {
        // A convex collider may have 255 triangles, and each corner makes four.
        const int MostCorners = 48;

        [Tooltip("From front to back, in the world's units."), Range(0.005f, 1)]
        public float thickness = 0.05f;

        readonly List<Vector3> _vertices = new List<Vector3>();
        readonly List<int> _triangles = new List<int>();
        MeshCollider _collider;
        Mesh _mesh;

        protected override void Attach() => (_collider, _mesh) = (GetComponent<MeshCollider>(), new Mesh());

        protected override void Detach()
        {
            base.Detach();
            Destroy(_mesh);
        }

        protected override void Shape(ARBridgeObject subject, in PictureView view)
        {
            IReadOnlyList<Vector2> outline = subject.Outline;
            int corners = Mathf.Min(outline.Count, MostCorners);
            float depth = view.DepthOf(subject, transform);
            Vector3 half = view.Camera.transform.forward * (thickness / 2);
            _vertices.Clear();
            _triangles.Clear();
            for (int i = 0; i < corners; i++)
            {
                Vector3 corner = view.ToWorld(outline[i * outline.Count / corners], depth);
                _vertices.Add(transform.InverseTransformPoint(corner - half));
                _vertices.Add(transform.InverseTransformPoint(corner + half));
            }
            // Only the rim: the convex hull closes the two faces.
            for (int first = 0; first < _vertices.Count; first++)
                for (int step = 0; step < 3; step++) _triangles.Add((first + step) % _vertices.Count);
            _mesh.Clear();
            _mesh.SetVertices(_vertices);
            _mesh.SetTriangles(_triangles, 0);
            _collider.convex = true;
            _collider.sharedMesh = null;  // Physics does not watch a mesh: it takes the shape when one is assigned.
            _collider.sharedMesh = _mesh;
        }

        protected override void SetSolid(bool isSolid)
        {
            if (_collider != null) _collider.enabled = isSolid;
        }
    }
}
