using System;
using System.Collections.Generic;

namespace Laige
{
    /// <summary>Knows which objects with ids a visit has met, so that each has its members visited once.</summary>
    sealed class Register
    {
        // A hash table by id is several times faster than a HashSet by reference, and needs no clearing.
        Entry[] table = new Entry[256];
        int size;
        long visit;

        readonly List<Referred> referred = new List<Referred>();

        public void Reset()
        {
            visit++;
            size = 0;
        }

        /// <summary>Reports whether the object's members have yet to be visited. The caller must then do that.</summary>
        public bool Claim(object value, long id)
        {
            int slot = SlotOf(value, id, out _);
            bool isFirst = !table[slot].IsClaimed;
            table[slot].IsClaimed = true;
            return isFirst;
        }

        /// <summary>Notes an object that something has referred to by its id.</summary>
        public void Refer(object value, long id, ClassPlan plan)
        {
            SlotOf(value, id, out bool isNew);
            if (isNew)
            {
                referred.Add(new Referred { Value = value, Id = id, Plan = plan });
            }
        }

        /// <summary>Visits the objects that have only been referred to, each under the name of its class.</summary>
        public void VisitTheRest(Walk walk)
        {
            // The list grows meanwhile, so a chain of any length needs no deep stack.
            for (int i = 0; i < referred.Count; i++)
            {
                Referred next = referred[i];
                if (Claim(next.Value, next.Id))
                {
                    walk.Add(Kind.EnterAt, next.Plan.Name, next.Id);
                    next.Plan.VisitMembers(walk, next.Value);
                    walk.Leave();
                }
            }
            referred.Clear();
        }

        int SlotOf(object value, long id, out bool isNew)
        {
            if (2 * size >= table.Length)
            {
                Grow();
            }
            int mask = table.Length - 1;
            int slot = unchecked((int)((id * 0x2545F4914F6CDD1D) >> 32)) & mask;
            while (table[slot].Visit == visit && table[slot].Value != value)
            {
                slot = (slot + 1) & mask;
            }
            ref Entry entry = ref table[slot];
            isNew = entry.Visit != visit;
            if (isNew)
            {
                size++;
                entry.Visit = visit;
                entry.Id = id;
                entry.IsClaimed = false;
            }
            // Most objects get the slot of the last visit, and to store a reference is slow.
            if (entry.Value != value)
            {
                entry.Value = value;
            }
            return slot;
        }

        void Grow()
        {
            Entry[] old = table;
            table = new Entry[2 * old.Length];
            size = 0;
            foreach (Entry entry in Array.FindAll(old, e => e.Visit == visit))
            {
                table[SlotOf(entry.Value, entry.Id, out _)].IsClaimed = entry.IsClaimed;
            }
        }

        struct Entry
        {
            public object Value;
            public long Id;
            public long Visit;
            public bool IsClaimed;
        }

        struct Referred
        {
            public object Value;
            public long Id;
            public ClassPlan Plan;
        }
    }
}
