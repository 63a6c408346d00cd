using System;

namespace Arbridge.Core
{
    /// <summary>
    /// Bytes that wait, in one piece. It grows with what has really come, not with what a header promises.
    /// </summary>
    internal sealed class ByteQueue
    {
        byte[] _bytes = new byte[4096];
        int _start, _end;

        public Slice Waiting => new Slice(_bytes, _start, _end - _start);

        public int Count => _end - _start;

        public byte this[int index] => _bytes[_start + index];

        /// <summary>The slice stays valid until <see cref="Room"/> is called.</summary>
        public Slice Take(int count)
        {
            _start += count;
            return new Slice(_bytes, _start - count, count);
        }

        /// <summary>Free space at the end. Fill some and call <see cref="Filled"/>.</summary>
        public Slice Room(int atLeast)
        {
            if (_start > 0) Buffer.BlockCopy(_bytes, _start, _bytes, 0, Count);
            (_start, _end) = (0, Count);
            if (_end + atLeast > _bytes.Length) Array.Resize(ref _bytes, Math.Max(2 * _bytes.Length, _end + atLeast));
            return new Slice(_bytes, _end, _bytes.Length - _end);
        }

        public void Filled(int count) => _end += count;

        public void Add(byte value)
        {
            Room(1);
            _bytes[_end++] = value;
        }

        public void Add(Slice slice)
        {
            Room(slice.Length);
            Buffer.BlockCopy(slice.Bytes, slice.Start, _bytes, _end, slice.Length);
            Filled(slice.Length);
        }
    }
}
