using System;
using System.IO;
using System.IO.Compression;
using static Arbridge.Core.Limits;

namespace Arbridge.Core
{
    /// <summary>
    /// An object's mask in the corner of a square of constant size, so that its texture is never made anew.
    /// </summary>
    public sealed class Mask
    {
        public const int Side = 256;
        const int HeaderBytes = 6 * sizeof(int), ZlibHeaderBytes = 2;

        /// <summary>255 on the object and 0 off it, bottom row first.</summary>
        public readonly byte[] Pixels = new byte[Side * Side];

        /// <summary>The part of the picture over which all of <see cref="Pixels"/> is stretched.</summary>
        public Box Rect { get; private set; }

        internal void Decode(Slice block, bool isPacked, in Lens lens, byte[] scratch)
        {
            Require(block.Length >= HeaderBytes + (isPacked ? ZlibHeaderBytes : 0), "a mask is cut short");
            int Field(int index) => BitConverter.ToInt32(block.Bytes, block.Start + index * sizeof(int));
            int width = Field(4), height = Field(5);
            Require(width >= 1 && width <= Side && height >= 1 && height <= Side, "a mask has a size out of range");
            Box box = new Box(Field(0), Field(1), Field(2), Field(3)).Flipped(lens);
            Rect = new Box(box.X, box.Y, box.Width * Side / width, box.Height * Side / height);

            Slice rows = block.After(HeaderBytes);
            if (isPacked) rows = Inflate(rows, scratch, width * height);
            Require(rows.Length == width * height, "a mask has the wrong length");
            Array.Clear(Pixels, 0, Pixels.Length);
            for (int row = 0; row < height; row++)
                Buffer.BlockCopy(rows.Bytes, rows.Start + row * width, Pixels, (height - 1 - row) * Side, width);
        }

        // Stops one byte past what is expected, however much the stream would unpack to.
        static Slice Inflate(Slice packed, byte[] scratch, int expected)
        {
            packed = packed.After(ZlibHeaderBytes);
            var source = new MemoryStream(packed.Bytes, packed.Start, packed.Length);
            using var stream = new DeflateStream(source, CompressionMode.Decompress);
            int length = 0, count;
            try
            {
                while (length <= expected && (count = stream.Read(scratch, length, expected + 1 - length)) > 0)
                    length += count;
            }
            catch (IOException)
            {
                throw new InvalidDataException("a mask is not zlib");
            }
            return new Slice(scratch, 0, length);
        }
    }
}
