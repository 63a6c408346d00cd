using System;
using System.Text;

namespace Arbridge.Core
{
    /// <summary>Writes one message at a time, a msgpack map, into a buffer that it reuses.</summary>
    internal sealed class MessageWriter
    {
        byte[] _bytes = new byte[256];
        int _length;

        public Slice Message => new Slice(_bytes, 0, _length);

        public MessageWriter Begin(string type)
        {
            _length = 0;
            return Map(0).Key("type").Text(type);
        }

        /// <summary>Adds a key to the message itself, which has room for 15. Its value comes next.</summary>
        public MessageWriter Key(string key)
        {
            _bytes[0]++;
            return Text(key);
        }

        public MessageWriter Bool(bool value) => Put(value ? 0xc3 : 0xc2);

        public MessageWriter Integer(long value) => value >= 0 && value < 128 ? Put((int)value) : Put(0xd3, value, 8);

        public MessageWriter Number(double value) => Put(0xcb, BitConverter.DoubleToInt64Bits(value), 8);

        public MessageWriter Numbers(params float[] values)
        {
            Array(values.Length);
            foreach (float value in values) Number(value);
            return this;
        }

        public MessageWriter Array(int items) => items < 16 ? Put(0x90 | items) : Put(0xdd, items, 4);

        public MessageWriter Map(int pairs) => pairs < 16 ? Put(0x80 | pairs) : Put(0xdf, pairs, 4);

        public MessageWriter Text(string text)
        {
            if (text == null) return Put(0xc0);
            int length = Encoding.UTF8.GetByteCount(text);
            if (length < 32) Put(0xa0 | length);
            else Put(0xdb, length, 4);
            Reserve(length);
            _length += Encoding.UTF8.GetBytes(text, 0, text.Length, _bytes, _length);
            return this;
        }

        MessageWriter Put(int tag, long value = 0, int bytes = 0)
        {
            Reserve(1 + bytes);
            _bytes[_length++] = (byte)tag;
            while (bytes-- > 0) _bytes[_length++] = (byte)(value >> 8 * bytes);
            return this;
        }

        void Reserve(int more)
        {
            if (_length + more > _bytes.Length) System.Array.Resize(ref _bytes, 2 * (_length + more));
        }
    }
}
