using System;
using System.Collections.Generic;
using static Arbridge.Core.Limits;

namespace Arbridge.Core
{
    /// <summary>Walks msgpack in place. Only <see cref="Tree"/> allocates.</summary>
    internal struct MessageReader
    {
        enum Kind { Nil, Bool, Number, Text, Binary, Extension, Array, Map }

        readonly byte[] _bytes;
        readonly int _end;
        int _at;

        public MessageReader(Slice message) =>
            (_bytes, _at, _end) = (message.Bytes, message.Start, message.Start + message.Length);

        public bool Bool() => Expect(Kind.Bool) != 0;

        public double Number()
        {
            double number = Expect(Kind.Number);
            Require(!double.IsNaN(number) && !double.IsInfinity(number), "a number is not finite");
            return number;
        }

        public float Float() => Bounded(Number());

        public long Integer(long least = 0, long most = 1L << 53)
        {
            double number = Number();
            Require(number >= least && number <= most && number == Math.Floor(number), "an integer is out of range");
            return (long)number;
        }

        public Slice Text() => Take(Expect(Kind.Text));

        public Slice Binary() => Take(Expect(Kind.Binary));

        /// <summary>Enters an array and returns how many items follow.</summary>
        public int Array() => Count(Expect(Kind.Array));

        /// <summary>Enters a map and returns how many pairs follow.</summary>
        public int Map() => Count(Expect(Kind.Map));

        /// <summary>From the start of a map, a reader at the value of <paramref name="key"/>.</summary>
        public bool TryFind(string key, out MessageReader value)
        {
            value = this;
            for (int pairs = value.Map(); pairs > 0; pairs--)
            {
                if (value.Text().Is(key)) return true;
                value.Skip();
            }
            return false;
        }

        public MessageReader this[string key] =>
            TryFind(key, out var value) ? value : throw new System.IO.InvalidDataException($"'{key}' is missing");

        public void Skip(int depth = 1)
        {
            Kind kind = Next(out double size);
            if (kind == Kind.Array || kind == Kind.Map)
            {
                for (int items = Enter(size, depth) * (kind == Kind.Map ? 2 : 1); items > 0; items--) Skip(depth + 1);
            }
            else if (kind >= Kind.Text) Take(size);
        }

        /// <summary>The next value as null, bool, double, string, byte[], a list or a dictionary.</summary>
        public object Tree(int depth = 0)
        {
            switch (Next(out double value))
            {
                case Kind.Nil: return null;
                case Kind.Bool: return value != 0;
                case Kind.Number: return value;
                case Kind.Text: return Take(value).ToText();
                case Kind.Array:
                    var list = new List<object>();
                    for (int items = Enter(value, depth); items > 0; items--) list.Add(Tree(depth + 1));
                    return list;
                case Kind.Map:
                    var map = new Dictionary<string, object>();
                    for (int pairs = Enter(value, depth); pairs > 0; pairs--) map[Text().ToText()] = Tree(depth + 1);
                    return map;
                default: return Take(value).ToArray();
            }
        }

        double Expect(Kind kind)
        {
            Require(Next(out double value) == kind, "a value has the wrong type");
            return value;
        }

        // `value` is the value of a bool or number, and the size of anything else.
        Kind Next(out double value)
        {
            int tag = (int)Unsigned(1);
            Require(tag != 0xc1, "this is not msgpack");
            Kind kind;
            (kind, value) = tag switch
            {
                <= 0x7f => (Kind.Number, tag),
                <= 0x8f => (Kind.Map, tag & 0x0f),
                <= 0x9f => (Kind.Array, tag & 0x0f),
                <= 0xbf => (Kind.Text, tag & 0x1f),
                <= 0xc1 => (Kind.Nil, 0),
                <= 0xc3 => (Kind.Bool, tag & 1),
                <= 0xc6 => (Kind.Binary, Unsigned(1 << (tag - 0xc4))),
                <= 0xc9 => (Kind.Extension, Unsigned(1 << (tag - 0xc7)) + 1),
                0xca => (Kind.Number, BitConverter.Int32BitsToSingle((int)Unsigned(4))),
                0xcb => (Kind.Number, BitConverter.Int64BitsToDouble((long)Unsigned(8))),
                <= 0xcf => (Kind.Number, Unsigned(1 << (tag - 0xcc))),
                <= 0xd3 => (Kind.Number, Signed(1 << (tag - 0xd0))),
                <= 0xd8 => (Kind.Extension, (1 << (tag - 0xd4)) + 1),
                <= 0xdb => (Kind.Text, Unsigned(1 << (tag - 0xd9))),
                <= 0xdd => (Kind.Array, Unsigned(2 << (tag - 0xdc))),
                <= 0xdf => (Kind.Map, Unsigned(2 << (tag - 0xde))),
                _ => (Kind.Number, (double)(tag - 256)),
            };
            return kind;
        }

        ulong Unsigned(int bytes)
        {
            Require(bytes <= _end - _at, "the message is cut short");
            ulong value = 0;
            while (bytes-- > 0) value = value << 8 | _bytes[_at++];
            return value;
        }

        long Signed(int bytes) => (long)Unsigned(bytes) << (64 - 8 * bytes) >> (64 - 8 * bytes);

        Slice Take(double length)
        {
            Require(length <= _end - _at, "the message is cut short");
            var slice = new Slice(_bytes, _at, (int)length);
            _at += slice.Length;
            return slice;
        }

        static int Enter(double count, int depth)
        {
            Require(depth < Nesting, "the message is nested too deeply");
            return Count(count);
        }

        static int Count(double count)
        {
            Require(count <= Items, "an array or map is too long");
            return (int)count;
        }
    }
}
