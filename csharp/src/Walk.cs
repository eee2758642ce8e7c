using System;
using System.Runtime.CompilerServices;
using System.Text;

namespace Laige
{
    /// <summary>The kinds of calls, with the letters that laige.h has for them.</summary>
    enum Kind : long
    {
        Int = 'i',
        Uint = 'u',
        Bool = 'b',
        Float = 'f',
        Double = 'd',
        Text = 't',
        Enter = '{',
        EnterAt = '[',
        Leave = '}',
    }

    /// <summary>
    /// One visit of the state. A call into the library is slow, so this lists many fields and hands them over at once.
    /// It keeps its buffers for the next visit. A name is an address from <see cref="Native.Name"/>.
    /// </summary>
    sealed unsafe class Walk
    {
        public static readonly long NoName = Native.Name("");

        // A batch of this size stays in the fastest cache.
        const int Batch = 1024;

        // The library takes scopes that nest 256 deep, and one object opens at most a few.
        const int MaxDepth = 60;

        Native.Call[] calls = new Native.Call[Batch];
        byte[] text = new byte[1024];
        int count;
        int textSize;
        int depth;
        int ranking;
        IntPtr visitor;

        /// <summary>Has the objects with ids that this visit has met.</summary>
        public Register Register { get; } = new Register();

        /// <summary>Is true inside an object that has an id, where other such objects are only referred to.</summary>
        public bool IsInObject { get; set; }

        /// <summary>Is true while a key is visited only to find its place in the order.</summary>
        public bool IsRanking => ranking > 0;

        public void Run(IntPtr to, Plan<object> plan, object state)
        {
            visitor = to;
            IsInObject = false;
            Register.Reset();
            plan.Visit(this, NoName, state);
            Register.VisitTheRest(this);
            Flush();
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Add(Kind kind, long name, long value)
        {
            if (count == calls.Length)
            {
                MakeRoom();
            }
            ref Native.Call call = ref calls[count++];
            call.Name = name;
            call.Value = value;
            call.Kind = (long)kind;
        }

        // A whole number counts by its value, and not by its type.
        public void Unsigned(long name, ulong value) => Add(value > long.MaxValue ? Kind.Uint : Kind.Int, name, unchecked((long)value));

        public void Float(long name, float value) => Add(Kind.Float, name, *(uint*)&value);

        public void Double(long name, double value) => Add(Kind.Double, name, *(long*)&value);

        public void Text(long name, string value) => AddWithText(Kind.Text, name, "", value, "");

        public void Null(long name) => Text(name, "null");

        /// <summary>Opens the scope of a dictionary's value, as in Stock["salt"].</summary>
        public void EnterKey(string key) => AddWithText(Kind.Enter, 0, "[\"", key, "\"]");

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Leave() => Add(Kind.Leave, NoName, 0);

        public void Bytes(long name, byte[] value)
        {
            if (IsRanking)
            {
                Text(name, Convert.ToBase64String(value));
                return;
            }
            Flush();
            fixed (byte* data = value)
            {
                Native.laige_bytes(visitor, new IntPtr(name), data, (UIntPtr)value.Length);
            }
        }

        /// <summary>Comes before the members of an object, and is followed by <see cref="Ascend"/>.</summary>
        public void Descend(Type type)
        {
            if (++depth > MaxDepth)
            {
                throw new StateException($"objects of the class {type.Name} form a cycle or a long chain; give them ids, with IHasId or Options.Id");
            }
        }

        public void Ascend() => depth--;

        /// <summary>Returns a hash of a value's fields, which is the same in every process.</summary>
        public long Rank<T>(Plan<T> plan, T value)
        {
            int first = count;
            int firstText = textSize;
            ranking++;
            plan.Visit(this, NoName, value);
            ranking--;
            long hash = 0;
            for (int i = first; i < count; i++)
            {
                bool hasText = calls[i].Kind == (long)Kind.Text || calls[i].Name == 0;
                hash = Mix(hash, hasText ? calls[i].Value & uint.MaxValue : calls[i].Value);
            }
            for (int i = firstText; i < textSize; i++)
            {
                hash = Mix(hash, text[i]);
            }
            count = first;
            textSize = firstText;
            return hash;
        }

        static long Mix(long hash, long value)
        {
            long product = unchecked((hash ^ value) * 0x2545F4914F6CDD1D + 1);
            return product ^ (product >> 29);
        }

        void AddWithText(Kind kind, long name, string before, string value, string after)
        {
            // A full batch would take the text away with it.
            if (count == calls.Length)
            {
                MakeRoom();
            }
            int start = textSize;
            AddText(before);
            AddText(value);
            AddText(after);
            Add(kind, name, (long)start << 32 | (uint)(textSize - start));
            text[textSize++] = 0;
        }

        void AddText(string value)
        {
            int needed = textSize + 3 * value.Length + 1;
            if (needed > text.Length)
            {
                Array.Resize(ref text, 2 * needed);
            }
            if (value.Length > 0)
            {
                textSize += Encoding.UTF8.GetBytes(value, 0, value.Length, text, textSize);
            }
        }

        void MakeRoom()
        {
            if (IsRanking)
            {
                Array.Resize(ref calls, 2 * calls.Length);
            }
            else
            {
                Flush();
            }
        }

        void Flush()
        {
            fixed (Native.Call* first = calls)
            fixed (byte* firstByte = text)
            {
                Native.laige_calls(visitor, first, (UIntPtr)count, firstByte);
            }
            count = 0;
            textSize = 0;
        }
    }
}
