using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Security.Authentication;
using System.Text;
using Arbridge;
using Arbridge.Core;

/// <summary>The client from the socket's bytes to the game's objects, with no socket, thread or clock.</summary>
sealed class Wire
{
    static readonly byte[] Handshake = new byte[] { 0xff, 0, 0, 0, 0, 0, 0, 0, 0, 0x7f, 3, 1 }
        .Concat(Encoding.ASCII.GetBytes("PLAIN".PadRight(52, '\0')
            + "\u0004\u0008\u0007WELCOME\u0004\u0006\u0005READY")).ToArray();

    public readonly World World = new World();
    public readonly Queue<Reply> Replies = new Queue<Reply>();
    readonly Zmtp _zmtp = new Zmtp("local", new byte[32]);
    readonly Mailbox _mailbox;
    readonly Session _session;

    public Wire() : this(new Mailbox(), Handshake) { }

    Wire(Mailbox mailbox, byte[] handshake)
    {
        (_mailbox, _session) = (mailbox, new Session(_zmtp, mailbox, isPaired: true));
        World.Connect();
        Feed(handshake, int.MaxValue);
    }

    public Snapshot State { get; private set; }

    public IEnumerable<string> Changes
    {
        get
        {
            while (World.TryTakeChange(out Change change)) yield return $"{change.Kind} {change.Button}";
        }
    }

    /// <summary>Hands the bytes over in pieces of that size.</summary>
    public void Feed(byte[] bytes, int piece)
    {
        for (int at = 0; at < bytes.Length; at += Math.Min(piece, bytes.Length))
        {
            _zmtp.Incoming.Add(new Slice(bytes, at, Math.Min(piece, bytes.Length - at)));
            _session.Listen(0);
        }
        if (_mailbox.Collect(Replies).State is Snapshot state) World.Apply(State = state);
    }

    public static Snapshot Decode(byte[] message)
    {
        var state = new Snapshot();
        new StateDecoder().Decode(new Slice(message), state);
        return state;
    }

    public static object Tree(byte[] message) => new MessageReader(new Slice(message)).Tree();

    /// <summary>The bytes that decoding allocates before it refuses; −1 if it does not refuse.</summary>
    public static long Refusal(byte[] message)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        try { Decode(message); }
        catch (InvalidDataException) { return GC.GetAllocatedBytesForCurrentThread() - before; }
        return -1;
    }

    /// <summary>How many of the streams that differ in one bit are refused. Any other error is thrown.</summary>
    public static int FlipEachBit(byte[] zlib, int length) => Enumerable.Range(0, 8 * zlib.Length).Count(bit =>
    {
        byte[] damaged = (byte[])zlib.Clone();
        damaged[bit / 8] ^= (byte)(1 << bit % 8);
        try { new Inflater(length).Inflate(new Slice(damaged), length); }
        catch (InvalidDataException) { return true; }
        return false;
    });

    /// <summary>
    /// Damages a conversation at random, handshake and all. Anything but a refusal or finite poses is thrown.
    /// Returns how many were refused, and the most that one of them allocated.
    /// </summary>
    public static (int Refused, long MostBytes) Fuzz(byte[] frames, int rounds)
    {
        var (random, mailbox, refused, most) = (new Random(1), new Mailbox(), 0, 0L);
        byte[] whole = Handshake.Concat(frames).ToArray(),
            telling = { 0, 0x7f, 0x80, 0x91, 0xc6, 0xca, 0xdb, 0xdd, 0xdf, 0xff };
        for (int round = 0; round < rounds; round++)
        {
            byte[] bytes = (byte[])whole.Clone();
            for (int blows = random.Next(1, 4); blows > 0; blows--)
                bytes[random.Next(bytes.Length)] = random.Next(2) == 0
                    ? telling[random.Next(telling.Length)] : (byte)random.Next(256);
            long before = GC.GetAllocatedBytesForCurrentThread();
            try
            {
                World world = new Wire(mailbox, bytes).World;
                world.Advance(1e6);
                foreach (Motion motion in world.Objects.Select(each => each.Motion))
                    if (!float.IsFinite(motion.Position.Length() + motion.Rotation.W))
                        throw new ArithmeticException($"round {round}");
            }
            catch (Exception error) when (error is InvalidDataException or AuthenticationException or RefusedException)
            {
                refused++;
            }
            most = Math.Max(most, GC.GetAllocatedBytesForCurrentThread() - before);
        }
        return (refused, most);
    }
}
