using System;
using System.Collections;
using System.Collections.Generic;

namespace Laige
{
    /// <summary>
    /// Visits any collection. It copies the elements out first, because an enumerator
    /// behind an interface is garbage, and because sets and dictionaries must be sorted.
    /// </summary>
    sealed class CollectionPlan<TCollection, T> : Plan<TCollection> where TCollection : IEnumerable<T>
    {
        static readonly bool MayBeNull = !typeof(TCollection).IsValueType;

        readonly Plan<T> element;
        readonly bool isDictionary;

        // An element may lead to another collection of this type, which then needs a buffer of its own.
        readonly Stack<T[]> buffers = new Stack<T[]>();
        long[] ranks = new long[0];

        public CollectionPlan(Plan<T> element, bool isDictionary)
        {
            this.element = element;
            this.isDictionary = isDictionary;
        }

        public override void Visit(Walk walk, long name, TCollection value)
        {
            if (MayBeNull && value == null)
            {
                walk.Null(name);
                return;
            }
            IEnumerable<T> collection = value;
            T[] elements = buffers.Count > 0 ? buffers.Pop() : new T[4];
            int count = CopyOut(collection, ref elements);
            if (isDictionary || collection is ISet<T>)
            {
                Sort(walk, elements, count);
            }
            for (int i = 0; i < count; i++)
            {
                element.VisitElement(walk, name, i, elements[i]);
            }
            // The buffer must not keep the game's objects alive.
            Array.Clear(elements, 0, count);
            buffers.Push(elements);
        }

        static int CopyOut(IEnumerable<T> collection, ref T[] elements)
        {
            if (collection is ICollection<T> typed)
            {
                Reserve(ref elements, typed.Count);
                typed.CopyTo(elements, 0);
                return typed.Count;
            }
            if (collection is ICollection untyped)
            {
                Reserve(ref elements, untyped.Count);
                untyped.CopyTo(elements, 0);
                return untyped.Count;
            }
            int count = 0;
            foreach (T next in collection)
            {
                Reserve(ref elements, count + 1);
                elements[count++] = next;
            }
            return count;
        }

        static void Reserve<TElement>(ref TElement[] buffer, int count)
        {
            if (buffer.Length < count)
            {
                Array.Resize(ref buffer, 2 * count);
            }
        }

        void Sort(Walk walk, T[] elements, int count)
        {
            // A key may hold a set of this type too.
            long[] own = ranks ?? new long[0];
            ranks = null;
            Reserve(ref own, count);
            for (int i = 0; i < count; i++)
            {
                own[i] = element.Rank(walk, elements[i]);
            }
            Array.Sort(own, elements, 0, count);
            ranks = own;
        }
    }

    /// <summary>Visits an entry of a dictionary, as name[3] or name["salt"], or else as name[position].Key and .Value.</summary>
    sealed class EntryPlan<TKey, TValue> : Plan<KeyValuePair<TKey, TValue>>
    {
        static readonly long Key = Native.Name("Key");
        static readonly long Value = Native.Name("Value");
        static readonly bool HasTextKeys = typeof(TKey) == typeof(string);

        readonly Plan<TKey> keys;
        readonly Plan<TValue> values;

        public EntryPlan(Plan<TKey> keys, Plan<TValue> values)
        {
            this.keys = keys;
            this.values = values;
        }

        public override void Visit(Walk walk, long name, KeyValuePair<TKey, TValue> value)
        {
            walk.Add(Kind.Enter, name, 0);
            keys.Visit(walk, Key, value.Key);
            values.Visit(walk, Value, value.Value);
            walk.Leave();
        }

        public override void VisitElement(Walk walk, long name, long position, KeyValuePair<TKey, TValue> value)
        {
            bool hasId = values.TryIndex(value.Value, out long id);
            if (HasTextKeys && value.Key != null)
            {
                walk.Add(Kind.Enter, name, 0);
                walk.EnterKey((string)(object)value.Key);
                values.Visit(walk, Walk.NoName, value.Value);
                walk.Leave();
                walk.Leave();
            }
            else if (!keys.TryIndex(value.Key, out long index))
            {
                base.VisitElement(walk, name, position, value);
            }
            else if (hasId && id != index)
            {
                walk.Add(Kind.EnterAt, name, index);
                values.Visit(walk, Walk.NoName, value.Value);
                walk.Leave();
            }
            else
            {
                // A dictionary of objects by their ids is where those are at home.
                values.VisitElement(walk, name, index, value.Value);
            }
        }

        public override long Rank(Walk walk, KeyValuePair<TKey, TValue> value) => keys.Rank(walk, value.Key);
    }

    /// <summary>Visits an array of two dimensions, as name[i][j].</summary>
    sealed class GridPlan<T> : Plan<T[,]>
    {
        readonly Plan<T> element;

        public GridPlan(Plan<T> element) => this.element = element;

        public override void Visit(Walk walk, long name, T[,] value)
        {
            for (int i = 0; value != null && i < value.GetLength(0); i++)
            {
                walk.Add(Kind.EnterAt, name, i);
                for (int j = 0; j < value.GetLength(1); j++)
                {
                    // The place in a grid counts, so an object with an id is not listed by that.
                    walk.Add(Kind.EnterAt, Walk.NoName, j);
                    element.Visit(walk, Walk.NoName, value[i, j]);
                    walk.Leave();
                }
                walk.Leave();
            }
        }
    }
}
