using System.Collections.Generic;
using UnityEngine;

namespace Arbridge
{
    /// <summary>
    /// What is known of an object's shape, in metres and in the object's own frame. It is refined in place as the
    /// object turns, which never moves the pose.
    /// </summary>
    public sealed class ARBridgeGeometry
    {
        /// <summary>How many sides <see cref="Sides"/> tells apart.</summary>
        public const int Sectors = Core.Geometry.Sectors;

        readonly List<Vector3> _hull = new List<Vector3>(Core.Geometry.MostCorners);
        readonly List<int> _faces = new List<int>(3 * Core.Geometry.MostFaces);
        Mesh _mesh;

        internal ARBridgeGeometry() { }

        /// <summary>Changes with each refinement.</summary>
        public uint Revision { get; private set; }

        public ObjectKind Kind { get; private set; }

        /// <summary>Of the box that holds the object.</summary>
        public Vector3 Centre { get; private set; }

        /// <summary>That box's whole sides, along its own axes; not halves, as a Bounds has them.</summary>
        public Vector3 Extents { get; private set; }

        /// <summary>Of that box: its y is the object's long axis, and its z the normal of the broadest face.</summary>
        public Quaternion Orientation { get; private set; }

        /// <summary>Where the pointing ray starts.</summary>
        public Vector3 Tip { get; private set; }

        /// <summary>Where it is held.</summary>
        public Vector3 Grip { get; private set; }

        /// <summary>The unit direction of the pointing ray.</summary>
        public Vector3 Pointing { get; private set; }

        /// <summary>Bit i is set once it has been seen from i × 30° round its y axis, from −z towards +x.</summary>
        public int Sides { get; private set; }

        /// <summary>The corners of a convex hull. Index it: a foreach allocates.</summary>
        public IReadOnlyList<Vector3> Hull => _hull;

        /// <summary>Three indices into <see cref="Hull"/> for each triangle, clockwise from outside.</summary>
        public IReadOnlyList<int> Faces => _faces;

        /// <summary>
        /// Has z along <see cref="Pointing"/>, and y along the long axis or, for a thing that points that way, out of
        /// the box's front.
        /// </summary>
        public Quaternion AimRotation
        {
            get
            {
                Vector3 up = Orientation * Vector3.up;
                bool isAlong = Mathf.Abs(Vector3.Dot(up, Pointing)) >= 0.7f;
                return Quaternion.LookRotation(Pointing, isAlong ? Orientation * Vector3.back : up);
            }
        }

        /// <summary>The hull. It stays the same mesh, and current, while the bridge is enabled.</summary>
        public Mesh Mesh => _mesh != null ? _mesh : Filled(_mesh = new Mesh());

        public int KnownSideCount
        {
            get
            {
                int count = 0;
                for (int side = 0; side < Sectors; side++) count += IsSideKnown(side) ? 1 : 0;
                return count;
            }
        }

        public bool IsSideKnown(int side) => (Sides >> side & 1) != 0;

        internal void Take(Core.Geometry core)
        {
            if (Revision == (core?.Checksum ?? 0)) return;
            Revision = core?.Checksum ?? 0;
            if (core == null) return;
            (Kind, Sides, Orientation) = (core.Kind, core.Sides, core.Orientation.ToUnity());
            (Centre, Extents) = (core.Centre.ToUnity(), core.Extents.ToUnity());
            (Tip, Grip, Pointing) = (core.Tip.ToUnity(), core.Grip.ToUnity(), core.Pointing.ToUnity());
            _hull.Clear();
            foreach (var corner in core.Hull) _hull.Add(corner.ToUnity());
            _faces.Clear();
            foreach (int index in core.Faces) _faces.Add(index);
            if (_mesh != null) Filled(_mesh);
        }

        /// <summary>Becomes <paramref name="other"/> with x negated.</summary>
        internal ARBridgeGeometry Mirror(ARBridgeGeometry other)
        {
            static Vector3 Flipped(Vector3 point) => new Vector3(-point.x, point.y, point.z);
            if (Revision == other.Revision) return this;
            Quaternion turn = other.Orientation;
            (Revision, Kind, Extents, Sides) = (other.Revision, other.Kind, other.Extents, 0);
            (Centre, Orientation) = (Flipped(other.Centre), new Quaternion(turn.x, -turn.y, -turn.z, turn.w));
            (Tip, Grip, Pointing) = (Flipped(other.Tip), Flipped(other.Grip), Flipped(other.Pointing));
            for (int side = 0; side < Sectors; side++)
                if (other.IsSideKnown((Sectors - side) % Sectors)) Sides |= 1 << side;
            _hull.Clear();
            foreach (Vector3 corner in other._hull) _hull.Add(Flipped(corner));
            _faces.Clear();
            for (int i = other._faces.Count - 1; i >= 0; i--) _faces.Add(other._faces[i]);
            if (_mesh != null) Filled(_mesh);
            return this;
        }

        internal void DropMesh()
        {
            if (_mesh != null) Object.Destroy(_mesh);
            _mesh = null;
        }

        Mesh Filled(Mesh mesh)
        {
            mesh.Clear();
            mesh.SetVertices(_hull);
            mesh.SetTriangles(_faces, 0);
            mesh.RecalculateNormals();
            return mesh;
        }
    }
}
