using System;
using System.Collections.Generic;
using System.Numerics;

namespace Arbridge.Core
{
    /// <summary>An object's shape in its own frame, in Unity's axes. docs/protocol.md describes each field.</summary>
    public sealed class Geometry
    {
        public const int Sectors = 12, MostCorners = 64, MostFaces = 124;
        const int NumbersAt = 20, HullAt = 96;

        public readonly List<Vector3> Hull = new List<Vector3>(MostCorners);

        /// <summary>Three indices for each triangle, clockwise from outside.</summary>
        public readonly List<int> Faces = new List<int>(3 * MostFaces);

        /// <summary>0 while there is no shape.</summary>
        public uint Checksum;
        public ObjectKind Kind;
        public int Sides;
        public Vector3 Centre, Extents, Tip, Grip, Pointing;
        public Quaternion Orientation;

        /// <summary>A block that is empty or malformed counts as no shape.</summary>
        internal void Decode(Slice block, float[] f)
        {
            uint Field(int index) => BitConverter.ToUInt32(block.Bytes, block.Start + index * sizeof(uint));
            if (block.Length >= HullAt && Field(0) == Checksum) return;
            Checksum = 0;
            if (block.Length < HullAt) return;
            (uint corners, uint faces) = (Field(3), Field(4));
            if (Math.Min(corners, faces) < 4 || corners > MostCorners || faces > MostFaces) return;
            int facesAt = HullAt + 3 * sizeof(float) * (int)corners, count = (facesAt - NumbersAt) / sizeof(float);
            if (block.Length < facesAt + 3 * faces) return;

            Buffer.BlockCopy(block.Bytes, block.Start + NumbersAt, f, 0, facesAt - NumbersAt);
            for (int i = 0; i < count; i++)
                if (!(Math.Abs(f[i]) < Limits.Magnitude)) return;
            Vector3 Point(int at) => Handedness.Point(f[at], f[at + 1], f[at + 2]);
            Quaternion orientation = Handedness.Rotation(f[6], f[7], f[8], f[9]);
            if (orientation.Length() <= 0.5f || Point(16).Length() <= 0.5f) return;
            (Centre, Extents) = (Point(0), new Vector3(f[3], f[4], f[5]));
            Orientation = Quaternion.Normalize(orientation);
            (Tip, Grip, Pointing) = (Point(10), Point(13), Vector3.Normalize(Point(16)));
            Hull.Clear();
            for (int at = (HullAt - NumbersAt) / sizeof(float); at < count; at += 3) Hull.Add(Point(at));
            Faces.Clear();
            for (int at = facesAt + 3 * (int)faces - 1; at >= facesAt; at--)
            {
                if (block.Bytes[block.Start + at] >= corners) return;
                Faces.Add(block.Bytes[block.Start + at]);
            }
            Kind = (ObjectKind)Math.Min(Field(1), (uint)ObjectKind.Rigid);
            (Sides, Checksum) = ((int)(Field(2) & (1 << Sectors) - 1), Field(0));
        }
    }
}
