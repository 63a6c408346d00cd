using System;
using System.Text;

namespace Arbridge.Core
{
    /// <summary>Some bytes of a receive buffer, valid until the next read from the socket.</summary>
    internal readonly struct Slice
    {
        public readonly byte[] Bytes;
        public readonly int Start, Length;

        public Slice(byte[] bytes, int start, int length) => (Bytes, Start, Length) = (bytes, start, length);

        public Slice(byte[] bytes) : this(bytes, 0, bytes.Length) { }

        public bool IsPresent => Bytes != null;

        public Slice After(int count) => new Slice(Bytes, Start + count, Length - count);

        public bool Is(string ascii) => Length == ascii.Length && StartsWith(ascii);

        public bool StartsWith(string ascii)
        {
            if (Length < ascii.Length) return false;
            for (int i = 0; i < ascii.Length; i++)
                if (Bytes[Start + i] != ascii[i]) return false;
            return true;
        }

        public byte[] ToArray() => new ReadOnlySpan<byte>(Bytes, Start, Length).ToArray();

        public string ToText()
        {
            Limits.Require(Length <= Limits.TextBytes, "a text is too long");
            return Encoding.UTF8.GetString(Bytes, Start, Length);
        }
    }

    /// <summary>A string that every state repeats, made anew only when its bytes change.</summary>
    internal sealed class RepeatedText
    {
        byte[] _bytes = Array.Empty<byte>();
        string _text = "";

        public string Of(Slice slice)
        {
            bool same = slice.Length == _bytes.Length;
            for (int i = 0; same && i < _bytes.Length; i++) same = _bytes[i] == slice.Bytes[slice.Start + i];
            if (!same) (_text, _bytes) = (slice.ToText(), slice.ToArray());
            return _text;
        }
    }
}
