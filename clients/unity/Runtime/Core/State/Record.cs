using System;
using System.Numerics;

namespace Arbridge.Core
{
    /// <summary>A rectangle of the picture, in pixels from its bottom left corner.</summary>
    public readonly struct Box
    {
        public readonly float X, Y, Width, Height;

        public Box(float x, float y, float width, float height) => (X, Y, Width, Height) = (x, y, width, height);

        /// <summary>The protocol counts rows from the top. This converts either way.</summary>
        internal Box Flipped(in Lens lens) => new Box(X, lens.Height - Y - Height, Width, Height);
    }

    /// <summary>What one state says of one object. docs/protocol.md describes each field.</summary>
    public struct Record
    {
        internal const int Buttons = 7, FirstButton = 27, Fields = 38;

        /// <summary>Those that protocol 1.0 has.</summary>
        internal const int LeastFields = FirstButton + Buttons;

        public Presence State;
        public ObservedAxes Axes;
        public Box Box;
        public Motion Motion;
        public Vector2 Stick;
        public float Confidence, Angle, Size, Depth, Twist;
        public int Finds;
        public Vector2 Tilt;
        public bool IsSizeGuessed;

        internal static Record From(float[] f, in Lens lens)
        {
            Limits.Require(f[0] >= 0 && f[0] <= 2 && f[21] >= 0 && f[21] <= 2, "a record has an unknown state");
            return new Record
            {
                State = (Presence)(int)f[0],
                Confidence = f[1],
                Box = new Box(f[2], f[3], f[4], f[5]).Flipped(lens),
                Motion = new Motion
                {
                    Position = Handedness.Point(f[6], f[7], f[8]),
                    Rotation = Handedness.Rotation(f[9], f[10], f[11], f[12]),
                    Velocity = Handedness.Point(f[13], f[14], f[15]),
                    AngularVelocity = Handedness.Axis(f[16], f[17], f[18]),
                },
                Angle = f[19],
                Size = f[20],
                Axes = (ObservedAxes)(int)(f[34] >= 0 && f[34] <= 3 ? f[34] : f[21]),
                Stick = new Vector2(f[22], f[23]),
                Depth = f[24],
                Twist = f[25],
                Finds = (int)f[26],
                Tilt = new Vector2(f[35], f[36]),
                IsSizeGuessed = f[37] != 0,
            };
        }

        internal static void ReadFloats(Slice bytes, float[] into, int count)
        {
            Buffer.BlockCopy(bytes.Bytes, bytes.Start, into, 0, count * sizeof(float));
            for (int i = 0; i < count; i++) Limits.Bounded(into[i]);
        }
    }
}
