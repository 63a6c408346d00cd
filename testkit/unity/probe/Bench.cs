using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Threading;
using Arbridge;
using Arbridge.Core;
using Starfall;
using UnityEngine;

/// <summary>The loops that are too tight to drive from Python.</summary>
static class Bench
{
    public static double Now => Clock.Now;

    static long Allocated => GC.GetAllocatedBytesForCurrentThread();

    /// <summary>Plays in real time, at about 100 frames a second.</summary>
    public static void Play(double seconds)
    {
        for (double last = Clock.Now, end = last + seconds; last < end;)
        {
            Thread.Sleep(10);
            double now = Clock.Now;
            Engine.Frame((float)(now - last));
            last = now;
        }
    }

    /// <summary>
    /// Plays until so many states have come. Returns the bytes that this thread allocated, and each such frame's
    /// seconds.
    /// </summary>
    public static (long Bytes, double[] Seconds) Measure(ARBridge bridge, int states)
    {
        var seconds = new double[states];
        long before = Allocated;
        for (int count = 0; count < states;)
        {
            Thread.Sleep(4);
            (long sequence, double start) = (bridge.Sequence, Clock.Now);
            Engine.Frame(0.004f);
            if (bridge.Sequence != sequence) seconds[count++] = Clock.Now - start;
        }
        return (Allocated - before, seconds);
    }

    /// <summary>
    /// The bytes that the link's thread allocates over so many states, after as many to warm up. Mono counts them only
    /// for the thread that asks, so this one runs the link's loop.
    /// </summary>
    public static long LinkBytes(Extras wants, int states, string pairingCode = null)
    {
        var (address, mailbox, replies) =
            (new Address(null, pairingCode), new Mailbox { Wants = wants }, new Queue<Reply>());
        using var connection = new Connection(address.LogIn());
        connection.BeginConnect(new IPEndPoint(address.Numeric, address.Port));
        while (!connection.AwaitConnected()) { }
        using var session = new Session(connection.Zmtp, mailbox, address.IsPaired);
        long before = 0;
        for (int count = 0; count < 2 * states;)
        {
            connection.Flush();
            if (connection.Fill()) session.Listen(Clock.Now);
            session.Speak(Clock.Now);
            if (mailbox.Collect(replies).State != null && ++count == states) before = Allocated;
        }
        return Allocated - before;
    }

    /// <summary>Each state's age at the moment when it can first be read.</summary>
    public static double[] Latencies(ARBridge bridge, int states)
    {
        var ages = new double[states];
        for (int count = 0; count < states; Thread.Yield())
        {
            long sequence = bridge.Sequence;
            bridge.Poll();
            if (bridge.Sequence != sequence) ages[count++] = bridge.Age;
        }
        return ages;
    }

    /// <summary>
    /// Enables and disables it, at every stage of connecting. Returns the seconds that each pair of calls took.
    /// </summary>
    public static double[] Toggle(ARBridge bridge, int times) => Enumerable.Range(0, times).Select(count =>
    {
        double start = Clock.Now;
        bridge.enabled = true;
        double taken = Clock.Now - start;
        Thread.Sleep(count % 5);
        Engine.Frame(0.01f);
        start = Clock.Now;
        bridge.enabled = false;
        return taken + Clock.Now - start;
    }).ToArray();

    public static object ActivateMany(ARBridge bridge, int names, int length) =>
        bridge.Activate(Enumerable.Repeat(new string('x', length), names).ToArray());

    /// <summary>A pixel of the picture on the screen, and from there in the picture again.</summary>
    public static Vector2[] ThereAndBack(ARBridge bridge, Vector2 pixel) =>
        new[] { bridge.View.ToScreen(pixel), bridge.View.FromScreen(bridge.View.ToScreen(pixel)) };

    public static Bat AddBat(Game game)
    {
        game.Bats.Add(new Bat());
        return game.Bats.Last();
    }

    public static Star AddStar(Game game)
    {
        game.Sky.Stars.Add(new Star());
        return game.Sky.Stars.Last();
    }

    /// <summary>Gives the rules a bat that swings under the lowest star, and returns all that happens.</summary>
    public static List<Happened> Swing(Game game, Bat bat, float seconds)
    {
        var happened = new List<Happened>();
        float x = game.Width / 2;
        for (int frame = 0; frame < seconds * 30; frame++)
        {
            x += Math.Clamp((game.Sky.Stars.OrderBy(star => star.Position.Y).FirstOrDefault()?.Position.X ?? x) - x,
                -30, 30);
            var centre = new System.Numerics.Vector2(x, 180 + 60 * MathF.Sin(frame / 4f));
            bat.See(Enumerable.Range(0, 16)
                .Select(i => centre
                    + 60 * new System.Numerics.Vector2(MathF.Cos(i * MathF.PI / 8), MathF.Sin(i * MathF.PI / 8)))
                        .ToArray(), frame / 30.0, 0);
            game.Step(1 / 30f);
            while (game.Happenings.TryDequeue(out Happening each)) happened.Add(each.What);
        }
        return happened;
    }
}
