using System;
using System.Collections.Generic;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Starfall
{
    /// <summary>Shapes of light, gathered anew each frame into one mesh.</summary>
    internal sealed class Glows : IDisposable
    {
        const int MostVertices = 65000;

        readonly Mesh _mesh = new Mesh();
        readonly Material _material = new Material(Resources.Load<Shader>("Starfall/Glow"));
        readonly List<Vector3> _vertices = new List<Vector3>();
        // The light dies away as this vector's length goes from 0 to 1.
        readonly List<Vector2> _fades = new List<Vector2>();
        readonly List<Color> _colours = new List<Color>();
        readonly List<int> _triangles = new List<int>();

        public Glows(GameObject holder)
        {
            _mesh.MarkDynamic();
            holder.AddComponent<MeshFilter>().sharedMesh = _mesh;
            var renderer = holder.AddComponent<MeshRenderer>();
            (renderer.sharedMaterial, renderer.sortingOrder) = (_material, 1);
        }

        public static Vector2 Towards(float turns) =>
            new Vector2(Mathf.Sin(2 * Mathf.PI * turns), Mathf.Cos(2 * Mathf.PI * turns));

        public void Spot(Vector2 centre, float radius, Color colour) =>
            Quad(centre, new Vector2(radius, 0), new Vector2(0, radius), 1, colour);

        public void Line(Vector2 from, Vector2 to, float width, Color colour)
        {
            Vector2 along = (to - from) / 2;
            Quad(from + along, along, new Vector2(-along.y, along.x).normalized * width, 0, colour);
        }

        public void Oval(Vector2 centre, float halfWidth, float halfHeight, float width, Color colour)
        {
            int sides = halfHeight > 100 ? 96 : 24;
            var size = new Vector2(halfWidth, halfHeight);
            for (int i = 0; i < sides; i++)
                Line(centre + Towards((float)i / sides) * size, centre + Towards((i + 1f) / sides) * size, width,
                    colour);
        }

        public void Star(Vector2 centre, float radius, float turns, Color colour)
        {
            const int corners = 10;
            if (_vertices.Count > MostVertices) return;
            int first = _vertices.Count;
            Vertex(centre, Vector2.zero, new Color(1, 1, 1, colour.a));
            for (int i = 0; i < corners; i++)
            {
                Vertex(centre + Towards(turns + (float)i / corners) * (i % 2 == 0 ? radius : 0.48f * radius),
                    Vector2.zero, colour);
                Triangle(first, first + 1 + i, first + 1 + (i + 1) % corners);
            }
        }

        /// <summary>Shows what has been gathered, and starts afresh.</summary>
        public void Flush()
        {
            _mesh.Clear();
            _mesh.SetVertices(_vertices);
            _mesh.SetUVs(0, _fades);
            _mesh.SetColors(_colours);
            _mesh.SetTriangles(_triangles, 0);
            _vertices.Clear();
            _fades.Clear();
            _colours.Clear();
            _triangles.Clear();
        }

        public void Dispose()
        {
            Object.Destroy(_mesh);
            Object.Destroy(_material);
        }

        void Quad(Vector2 centre, Vector2 along, Vector2 across, float fadeAlong, Color colour)
        {
            if (_vertices.Count > MostVertices) return;
            int first = _vertices.Count;
            for (int corner = 0; corner < 4; corner++)
            {
                float u = corner < 2 ? -1 : 1, v = corner % 2 == 0 ? -1 : 1;
                Vertex(centre + along * u + across * v, new Vector2(u * fadeAlong, v), colour);
            }
            Triangle(first, first + 1, first + 2);
            Triangle(first + 2, first + 1, first + 3);
        }

        void Vertex(Vector2 position, Vector2 fade, Color colour)
        {
            _vertices.Add(position);
            _fades.Add(fade);
            _colours.Add(colour);
        }

        void Triangle(int a, int b, int c)
        {
            _triangles.Add(a);
            _triangles.Add(b);
            _triangles.Add(c);
        }
    }
}
