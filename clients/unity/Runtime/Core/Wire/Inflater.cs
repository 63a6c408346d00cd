using System;
using static Arbridge.Core.Limits;

namespace Arbridge.Core
{
    /// <summary>
    /// Unpacks zlib (RFC 1950 and 1951) into a buffer of its own. DeflateStream cannot be used twice, and each one is
    /// over 4 kB of garbage.
    /// </summary>
    internal sealed class Inflater
    {
        const int HeaderBytes = 2, LongestCode = 15, EndOfBlock = 256, Literals = 288, Distances = 32;
        const string Malformed = "a mask is not zlib", WrongLength = "a mask has the wrong length";

        static readonly byte[] LengthOrder = { 16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15 };

        readonly byte[] _output, _lengths = new byte[Literals + Distances];
        readonly Huffman _literals = new Huffman(), _distances = new Huffman();
        Slice _input;
        int _bit, _written, _expected;

        public Inflater(int capacity) => _output = new byte[capacity];

        /// <summary>Refuses at the first byte past <paramref name="length"/>. Valid until the next call.</summary>
        public Slice Inflate(Slice zlib, int length)
        {
            (_input, _bit, _written, _expected) = (zlib, 8 * HeaderBytes, 0, length);
            for (int blocks = 0, isLast = 0; isLast == 0; blocks++)
            {
                isLast = Bits(1);
                int kind = Bits(2);
                Require(kind < 3 && blocks < ZlibBlocks, Malformed);
                if (kind == 0) CopyStored();
                else Expand(kind == 1 ? FixedLengths() : ReadLengths());
            }
            Require(_written == length, WrongLength);
            return new Slice(_output, 0, length);
        }

        void CopyStored()
        {
            _bit = (_bit + 7) & ~7;
            int count = Bits(16);
            Require((count ^ Bits(16)) == 0xffff, Malformed);
            for (int at = Reserve(count); at < _written; at++) _output[at] = (byte)Bits(8);
        }

        (int Literals, int Distances) FixedLengths()
        {
            for (int symbol = 0; symbol < _lengths.Length; symbol++)
                _lengths[symbol] = symbol switch { < 144 => 8, < 256 => 9, < 280 => 7, < Literals => 8, _ => 5 };
            return (Literals, Distances);
        }

        // The lengths of the two codes come packed in a third, in which 16 repeats the last and 17 and 18 are zeros.
        (int Literals, int Distances) ReadLengths()
        {
            int literals = 257 + Bits(5), distances = 1 + Bits(5), given = 4 + Bits(4);
            for (int i = 0; i < LengthOrder.Length; i++) _lengths[LengthOrder[i]] = (byte)(i < given ? Bits(3) : 0);
            _literals.Build(_lengths, 0, LengthOrder.Length);
            for (int at = 0, times; at < literals + distances; at += times)
            {
                int symbol = Symbol(_literals);
                times = symbol switch { < 16 => 1, 16 => 3 + Bits(2), 17 => 3 + Bits(3), _ => 11 + Bits(7) };
                Require(at + times <= literals + distances && (symbol != 16 || at > 0), Malformed);
                Array.Fill(_lengths, (byte)(symbol < 16 ? symbol : symbol == 16 ? _lengths[at - 1] : 0), at, times);
            }
            return (literals, distances);
        }

        void Expand((int Literals, int Distances) counts)
        {
            _literals.Build(_lengths, 0, counts.Literals);
            _distances.Build(_lengths, counts.Literals, counts.Distances);
            for (int symbol; (symbol = Symbol(_literals)) != EndOfBlock;)
            {
                if (symbol < EndOfBlock) _output[Reserve(1)] = (byte)symbol;
                else Repeat(symbol == 285 ? 258 : 3 + Ranged(symbol - 257, 4), 1 + Ranged(Symbol(_distances), 2));
            }
        }

        void Repeat(int count, int back)
        {
            Require(back <= _written, Malformed);
            for (int at = Reserve(count); at < _written; at++) _output[at] = _output[at - back];
        }

        // Each group of so many symbols covers twice the range of the one before, and takes one more extra bit.
        int Ranged(int symbol, int group)
        {
            int extra = symbol / group - 1;
            return extra <= 0 ? symbol : ((group + symbol % group) << extra) + Bits(extra);
        }

        int Reserve(int count)
        {
            Require(count <= _expected - _written, WrongLength);
            return (_written += count) - count;
        }

        int Symbol(Huffman code)
        {
            for (int length = 1, rank = 0, shorter = 0; ; length++)
            {
                Require(length <= LongestCode, Malformed);
                rank = 2 * rank + Bits(1);
                int count = code.Counts[length];
                if (rank < count) return code.Symbols[shorter + rank];
                (rank, shorter) = (rank - count, shorter + count);
            }
        }

        int Bits(int count)
        {
            Require(_bit + count <= 8 * _input.Length, "a mask is cut short");
            int value = 0;
            for (int i = 0; i < count; i++, _bit++)
                value |= (_input.Bytes[_input.Start + (_bit >> 3)] >> (_bit & 7) & 1) << i;
            return value;
        }

        /// <summary>A canonical code: how many symbols have each length, and the symbols, shortest first.</summary>
        sealed class Huffman
        {
            public readonly int[] Counts = new int[LongestCode + 1], Symbols = new int[Literals];

            public void Build(byte[] lengths, int start, int count)
            {
                for (int length = 1, next = 0; length <= LongestCode; length++)
                {
                    int first = next;
                    for (int symbol = 0; symbol < count; symbol++)
                        if (lengths[start + symbol] == length) Symbols[next++] = symbol;
                    Counts[length] = next - first;
                }
            }
        }
    }
}
